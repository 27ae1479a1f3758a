//! Finds hooks whose names match no definition. Such a hook would silently never run.

use rilm_ir::spec::ParamSpec;

use super::{Dialect, Registry};

impl Registry {
    /// Each as `dialect: kind name`, sorted.
    pub fn stray_hooks(&self) -> Vec<String> {
        let mut stray: Vec<_> = self.dialects.values().flat_map(|dialect| self.stray_hooks_of(dialect)).collect();
        stray.sort();
        stray
    }

    fn stray_hooks_of(&self, dialect: &Dialect) -> Vec<String> {
        let (hooks, library, name) = (self.hooks_for(dialect)[0], dialect.library, dialect.name);
        let ops: Vec<_> = library.op_names(name).filter_map(|op| library.op(op)).collect();
        let params: Vec<_> = library.type_specs(name).chain(library.attr_specs(name)).collect();
        let has_directive =
            |directive| ops.iter().flat_map(|op| &op.format).any(|it| it.directives.contains(directive));
        let mut stray = Vec::new();
        let mut check =
            |kind: &str, hook: &str, exists: bool| stray.extend((!exists).then(|| format!("{name}: {kind} {hook}")));
        for (op, entry) in &hooks.ops {
            check("op", op, entry.outside_ods || library.op(&format!("{name}.{op}")).is_some());
        }
        for (ty, entry) in &hooks.types {
            check("type", ty, entry.syntax.is_some() || library.type_spec(name, ty).is_some());
        }
        for (attr, entry) in &hooks.attrs {
            check("attribute", attr, entry.syntax.is_some() || library.attr_spec(name, attr).is_some());
        }
        for interface in hooks.interfaces.keys() {
            check("interface", interface, ops.iter().any(|op| op.implements(interface)));
        }
        for directive in hooks.directives.keys() {
            check("directive", directive, has_directive(directive));
        }
        for directive in hooks.param_directives.keys() {
            check("directive", directive, params.iter().any(|spec| uses_directive(spec, directive)));
        }
        stray
    }
}

fn uses_directive(spec: &ParamSpec, name: &str) -> bool {
    spec.format.iter().any(|format| format.directives.contains(&name))
        || spec.parameters.iter().any(|parameter| parameter.custom_syntax.unwrap_or(parameter.cpp_type) == name)
}

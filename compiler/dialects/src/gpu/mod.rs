//! The `gpu` dialect.

mod attributions;
mod binary;
mod collective;
mod function;
mod launch;
mod launch_func;
mod memory;
mod mma;

use rilm_ir::check::Function;
use rilm_ir::{Attr, AttrKind, NamedAttr, Op, Result, Type, Values, Verdict, bail, ensure};
use rilm_syntax::format::{Directive, Parts, Slots};
use rilm_syntax::{Delimiter, Hooks, Namer, OpState, Operand, Parser, Print, Printer};

const TOKEN: &str = "gpu.async.token";

pub(crate) fn register(hooks: &mut Hooks) {
    binary::register(hooks);
    collective::register(hooks);
    function::register(hooks);
    launch::register(hooks);
    launch_func::register(hooks);
    memory::register(hooks);
    mma::register(hooks);
    macro_rules! handles {
        ($($class:literal => $mnemonic:literal,)*) => {$(
            hooks.ty($mnemonic).syntax(|_| Ok(Vec::new()), |_, _| {});
            let test = Function::TypeTest(|ty| ty.instance_of(concat!("gpu.", $mnemonic)).is_some());
            hooks.checks.functions.push(($class, test));
        )*};
    }
    handles! {
        "AsyncTokenType" => "async.token",
        "SparseDnTensorHandleType" => "sparse.dntensor_handle",
        "SparseSpMatHandleType" => "sparse.spmat_handle",
        "SparseSpGEMMOpHandleType" => "sparse.spgemmop_handle",
    }
    hooks.unknown_type = Some(|mnemonic| format!("unknown gpu type: {mnemonic}"));
    hooks.directive("AsyncDependencies", Directive::new(parse_dependency_slots, print_dependency_parts));
    let of_clusters = ["cluster_block_id", "cluster_dim", "cluster_dim_blocks", "cluster_id"];
    hooks.ops(&[&of_clusters[..], &["block_dim", "block_id", "global_id", "grid_dim", "thread_id"]].concat(), |op| {
        op.result_names(name_index)
    });
    hooks.checks.op_attr = Some(verify_attr);
}

fn name_index(op: Op<'_>, name: Namer<'_>) {
    name(
        op.result(0),
        &format!("{}_{}", op.name().trim_start_matches("gpu."), op.enum_attr("dimension").unwrap_or("")),
    );
}

fn token_type(p: &Parser<'_>) -> Type {
    p.registry.make_type(TOKEN, Vec::new())
}

/// Any `async` and any `[%tokens]`. Returns whether the first is there.
fn parse_dependencies(p: &mut Parser<'_>, state: &OpState) -> Result<(bool, Vec<Operand>)> {
    let (start, is_async) = (p.span(), p.eat_keyword("async"));
    if is_async && state.named_results() == 0 {
        return Err(p.error_at(start, "needs to be named when marked 'async'"));
    }
    Ok((is_async, p.operand_list(Delimiter::OptionalSquare)?))
}

fn print_dependencies(p: &mut Printer<'_>, is_async: bool, tokens: Values<'_>) {
    p.str(if is_async { "async" } else { "" });
    if !tokens.is_empty() {
        p.delimited(if is_async { " [" } else { "[" }, tokens.iter(), "]", Printer::value);
    }
}

fn parse_dependency_slots(p: &mut Parser<'_>, slots: &mut Slots<'_>) -> Result {
    let (is_async, tokens) = parse_dependencies(p, slots.state)?;
    slots.add_types(0, is_async.then(|| token_type(p)));
    slots.add_operands(1, tokens);
    Ok(())
}

fn print_dependency_parts(p: &mut Printer<'_>, parts: Parts<'_>) {
    print_dependencies(p, parts.ty(0).is_some(), parts.values(1));
}

/// The keyword of a memref's address space, if that is one of this dialect's.
pub(crate) fn address_space(memref: Type) -> Option<&'static str> {
    memref.memory_space().filter(|space| space.instance_of("gpu.address_space").is_some())?.enum_keyword()
}

/// Whether the memref is in the memory that a workgroup shares, by number or by name.
pub(crate) fn is_shared(memref: Type) -> bool {
    memref.memory_space().and_then(Attr::as_int) == Some(3) || address_space(memref) == Some("workgroup")
}

fn has_unit_attr(op: Op<'_>, name: &str) -> bool {
    op.attr(name) == Some(&Attr::unit())
}

fn verify_attr(op: Op<'_>, attr: &NamedAttr) -> Verdict {
    match attr.name {
        name @ ("gpu.known_block_size" | "gpu.known_grid_size" | "gpu.known_cluster_size") => {
            let AttrKind::DenseArray(ty, sizes) = attr.value.kind() else {
                bail!(op, "{name} must be a dense i32 array")
            };
            ensure!(op, *ty == Type::i32(), "{name} must be a dense i32 array");
            ensure!(op, sizes.len() == 3, "{name} must contain exactly 3 elements");
            Ok(())
        }
        launch_func::CONTAINER if has_unit_attr(op, attr.name) => launch_func::verify_container(op),
        _ => Ok(()),
    }
}

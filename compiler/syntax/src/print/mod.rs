//! Prints ops as mlir-opt does.

mod names;
mod resources;

use std::io::{self, Write};
use std::ops::{Deref, DerefMut};

use names::Names;
use rilm_ir::limits::{PARALLEL_FROM_BYTES, PARALLEL_FROM_OPS, in_shares};
use rilm_ir::print::{Aliases, AttrOptions, AttrPrinter, Print};
use rilm_ir::{
    AffineExpr, AffineMap, Attr, Block, BlockId, Flag, Location, Module, NamedAttr, Op, PROPERTIES, Region, Span,
    Value, Values,
};
use rustc_hash::FxHashMap;

use crate::registry::OpSyntax;

/// The location of what has none written, given the value if it is a block argument, and otherwise the op's span.
pub(crate) type Locate<'a> = &'a dyn Fn(Span, Option<Value<'_>>) -> Attr;

#[derive(Clone, Default)]
pub struct PrintOptions<'a> {
    pub generic: bool,
    /// No aliases and no resources.
    pub local_scope: bool,
    /// Prints locations.
    pub locate: Option<Locate<'a>>,
    /// Resources whose text is longer are left out.
    pub elide_resources_above: Option<usize>,
    pub attrs: AttrOptions,
}

/// What to show of a region, other than its ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    /// The entry block's label, if it has arguments.
    pub entry_arguments: bool,
    pub terminators: bool,
    /// The label of an entry block that is empty.
    pub empty_block: bool,
}

impl RegionStyle {
    pub const FULL: RegionStyle = RegionStyle { entry_arguments: true, terminators: true, empty_block: false };
    /// For an op whose own syntax shows the arguments.
    pub const WITHOUT_ARGUMENTS: RegionStyle = RegionStyle { entry_arguments: false, ..RegionStyle::FULL };

    pub const fn with_terminators(self, terminators: bool) -> RegionStyle {
        RegionStyle { terminators, ..self }
    }
}

#[derive(Clone, Copy)]
enum Line<'m> {
    /// With whether the block is the entry.
    Header(Block<'m>, bool),
    Op(Op<'m>),
}

type Predecessors<'m> = FxHashMap<BlockId, Vec<Block<'m>>>;

/// Also an [`AttrPrinter`], for types, attributes and plain text.
pub struct Printer<'a> {
    out: AttrPrinter,
    options: &'a PrintOptions<'a>,
    names: &'a Names,
    /// It is one of several that print at once.
    is_fork: bool,
    /// Values that are printed under the names of others.
    shadows: FxHashMap<rilm_ir::ValueId, rilm_ir::ValueId>,
    indent: usize,
    default_dialect: &'static str,
}

impl Deref for Printer<'_> {
    type Target = AttrPrinter;

    #[inline]
    fn deref(&self) -> &AttrPrinter {
        &self.out
    }
}

impl DerefMut for Printer<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut AttrPrinter {
        &mut self.out
    }
}

impl Print for Printer<'_> {
    #[inline]
    fn attr_printer(&mut self) -> &mut AttrPrinter {
        &mut self.out
    }
}

/// Writes the module, which must be valid unless the generic form is asked for.
pub fn print_module(module: &Module, options: &PrintOptions<'_>, out: &mut dyn Write) -> io::Result<()> {
    let aliases = (!options.local_scope).then(Aliases::default);
    let mut p = Printer {
        out: AttrPrinter { aliases, options: options.attrs.clone(), ..AttrPrinter::default() },
        options,
        names: &Names::of(module.root(), options.generic),
        is_fork: false,
        shadows: FxHashMap::default(),
        indent: 0,
        default_dialect: "builtin",
    };
    p.op(module.root());
    if options.local_scope {
        return p.write_to(out);
    }
    p.str("\n");
    p.write_to(out)?;
    resources::write(module, &p.out.resources, options.elide_resources_above, out)
}

pub(crate) fn generic_text(op: Op<'_>) -> String {
    let attrs = AttrOptions { elide_elements_above: Some(16), ..AttrOptions::default() };
    let scope = std::iter::once(op).chain(op.ancestors()).find(|scope| scope.has(Flag::IsolatedFromAbove));
    let mut p = Printer {
        out: AttrPrinter { options: attrs, ..AttrPrinter::default() },
        options: &PrintOptions { generic: true, local_scope: true, ..PrintOptions::default() },
        is_fork: false,
        shadows: FxHashMap::default(),
        names: &Names::of(scope.unwrap_or(op.module().root()), true),
        indent: 0,
        default_dialect: "",
    };
    p.op(op);
    let text = AttrPrinter::render(|out| *out = p.out);
    if text.contains('\n') { format!("\n{text}") } else { text }
}

impl Printer<'_> {
    pub fn value(&mut self, value: Value<'_>) {
        let shown = self.shadows.get(&value.id()).map_or(value, |&other| value.module().value(other));
        self.names.print_value(&mut self.out, shown);
    }

    /// Has the arguments of a region printed with the names of these values.
    pub fn shadow_arguments(&mut self, region: Region<'_>, values: Values<'_>) {
        self.shadows.extend(region.args().ids().iter().copied().zip(values.ids().iter().copied()));
    }

    /// The values with `, ` between them.
    pub fn values(&mut self, values: Values<'_>) {
        self.list(values.iter(), Printer::value);
    }

    /// `%a, %b : i32, f32`.
    pub fn values_with_types(&mut self, values: Values<'_>) {
        self.values(values);
        self.str(" : ");
        self.types(values.types());
    }

    /// `%name: type {attributes}`, and its location if those are printed.
    pub fn argument(&mut self, argument: Value<'_>, attrs: &[NamedAttr], with_type: bool) {
        self.value(argument);
        if with_type {
            self.str(": ");
            self.ty(argument.ty());
        }
        // MLIR uses an alias here only if something else calls for it.
        self.out_of_turn(|p| p.optional_dict(attrs));
        if let Some(locate) = self.options.locate {
            let location =
                argument.argument_location().cloned().unwrap_or_else(|| locate(Span::default(), Some(argument)));
            self.str(" ");
            self.argument_location(&location);
        }
    }

    /// ` {a = 1}` with the op's attributes other than `elided`, or nothing.
    pub fn attr_dict(&mut self, op: Op<'_>, elided: &[&str]) {
        self.optional_dict(op.attrs().iter().filter(|attr| !elided.contains(&attr.name)));
    }

    /// ` attributes {a = 1}`, or nothing.
    pub fn attr_dict_with_keyword(&mut self, op: Op<'_>, elided: &[&str]) {
        self.dict_after(" attributes {", op.attrs().iter().filter(|attr| !elided.contains(&attr.name)));
    }

    pub fn successor(&mut self, block: Block<'_>) {
        self.str("^bb");
        self.out.int(self.names.block_number(block));
    }

    /// `^bb1(%a : i32)`.
    pub fn successor_with_operands(&mut self, block: Block<'_>, operands: Values<'_>) {
        self.successor(block);
        if !operands.is_empty() {
            self.delimited("(", [operands], ")", Printer::values_with_types);
        }
    }

    /// `%i + 1, symbol(%n)`: the map's results, over its dimensions and then its symbols.
    pub fn affine_map_of_values(&mut self, map: &AffineMap, values: Values<'_>) {
        self.list(&map.results, |p, expr| p.affine_expr_of_values(expr, values, values.slice(map.dims..)));
    }

    pub fn affine_expr_of_values(&mut self, expr: &AffineExpr, dims: Values<'_>, symbols: Values<'_>) {
        expr.print(self, &mut |p, leaf| match leaf {
            AffineExpr::Symbol(position) => p.delimited("symbol(", symbols.get(*position), ")", Printer::value),
            _ => p.list(leaf.as_dim().and_then(|position| dims.get(position)), Printer::value),
        });
    }

    /// A line break and the current indentation.
    pub fn newline(&mut self) {
        self.str("\n");
        self.pad();
    }

    fn pad(&mut self) {
        self.out.text.plain.extend(std::iter::repeat_n("  ", self.indent));
    }

    /// Runs `print` one level further in.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 1;
        print(self);
        self.indent -= 1;
    }

    /// `{ ... }`, with no space before it.
    pub fn region(&mut self, region: Region<'_>, style: RegionStyle) {
        self.str("{\n");
        let dialect = region
            .parent_op()
            .filter(|op| OpSyntax::of(op.def()).is_known())
            .and_then(|op| op.def().spec.default_dialect)
            .unwrap_or("");
        let outer = std::mem::replace(&mut self.default_dialect, dialect);
        let mut predecessors = Predecessors::default();
        for block in region.blocks().filter(|_| region.blocks().len() > 1) {
            block.successors().for_each(|successor| predecessors.entry(successor.id()).or_default().push(block));
        }
        let lines = region.blocks().enumerate().flat_map(|(index, block)| {
            let has_header = index > 0
                || (style.entry_arguments && !block.args().is_empty())
                || (style.empty_block && block.is_empty());
            let hidden = (index == 0 && !style.terminators)
                .then(|| block.last().filter(|last| last.has(Flag::Terminator)))
                .flatten();
            has_header
                .then_some(Line::Header(block, index == 0))
                .into_iter()
                .chain(block.ops().filter(move |&op| Some(op) != hidden).map(Line::Op))
        });
        let is_long = region.parent_op().is_some_and(|op| op.place().whole.len() as usize >= PARALLEL_FROM_BYTES);
        if is_long && !self.is_fork && self.options.locate.is_none() && lines.clone().nth(PARALLEL_FROM_OPS).is_some() {
            self.lines_in_parallel(&lines.collect::<Vec<_>>(), &predecessors);
        } else {
            lines.for_each(|line| self.line(line, &predecessors));
        }
        self.default_dialect = outer;
        self.pad();
        self.str("}");
    }

    fn line(&mut self, line: Line<'_>, predecessors: &Predecessors<'_>) {
        match line {
            Line::Header(block, is_entry) => {
                self.block_header(block, is_entry, predecessors.get(&block.id()).map_or(&[], Vec::as_slice))
            }
            Line::Op(op) => self.indented(|p| {
                p.pad();
                p.op(op);
                p.str("\n");
            }),
        }
    }

    fn lines_in_parallel(&mut self, lines: &[Line<'_>], predecessors: &Predecessors<'_>) {
        let (out, names, indent, default_dialect, generic) =
            (&self.out, self.names, self.indent, self.default_dialect, self.options.generic);
        let shadows = &self.shadows;
        let forks = in_shares(lines, |lines| {
            let options = PrintOptions { generic, ..PrintOptions::default() };
            let mut fork = Printer {
                out: out.fork(),
                options: &options,
                names,
                is_fork: true,
                shadows: shadows.clone(),
                indent,
                default_dialect,
            };
            lines.iter().for_each(|&line| fork.line(line, predecessors));
            fork.out
        });
        forks.into_iter().for_each(|fork| self.append(fork));
    }

    fn block_header(&mut self, block: Block<'_>, is_entry: bool, predecessors: &[Block<'_>]) {
        self.pad();
        self.successor(block);
        if !block.args().is_empty() {
            self.delimited("(", block.args().iter(), ")", |p, argument| p.argument(argument, &[], true));
        }
        match predecessors.len() {
            0 => self.str(if is_entry { ":" } else { ":  // no predecessors" }),
            1 => self.str(":  // pred: "),
            count => write!(self, ":  // {count} preds: "),
        }
        self.list(predecessors, |p, &block| p.successor(block));
        self.str("\n");
    }

    fn op(&mut self, op: Op<'_>) {
        // MLIR numbers the aliases of an op's location before all else in the op.
        let location =
            self.options.locate.map(|locate| op.location().cloned().unwrap_or_else(|| locate(op.span(), None)));
        location.iter().for_each(|location| self.meet_location(location));
        if !op.results().is_empty() {
            self.names.print_results(&mut self.out, op);
            self.str(" = ");
        }
        self.op_without_results(op);
        if let Some(location) = location {
            self.str(" ");
            self.trailing_location(&location);
        }
    }

    /// The op from its name on, without its location.
    pub fn op_without_results(&mut self, op: Op<'_>) {
        let syntax = OpSyntax::of(op.def());
        if self.options.generic || !syntax.is_known() {
            self.string(op.name());
            self.generic_op_after_name(op);
        } else {
            let short = op.name().strip_prefix(self.default_dialect).and_then(|name| name.strip_prefix('.'));
            self.str(short.filter(|name| !name.contains('.')).unwrap_or(op.name()));
            syntax.print(self, op);
        }
    }

    pub fn generic_op_after_name(&mut self, op: Op<'_>) {
        self.delimited("(", op.operands().iter(), ")", Printer::value);
        if op.successors().len() > 0 {
            self.delimited("[", op.successors(), "]", Printer::successor);
        }
        // MLIR numbers the aliases in an op's regions first, then in its types, then in its attributes by name.
        let mut turns = Vec::new();
        let mut entry = |p: &mut Self, attr: &NamedAttr| turns.push((attr.name, p.out_of_turn(|p| p.named_attr(attr))));
        let (inherent, mut others): (Vec<_>, Vec<_>) = op.attrs().iter().partition(|attr| op.is_inherent(attr.name));
        let added = OpSyntax::of(op.def()).entry.generic_attr.and_then(|hook| hook(op));
        if let Some(added) = added.as_ref().filter(|added| op.attr(added.name).is_none()) {
            others.insert(others.partition_point(|attr| attr.name < added.name), added);
        }
        let others = match others.split_first() {
            Some((first, others)) if first.name == PROPERTIES => {
                self.delimited(" <", [&first.value], ">", |p, properties| p.attr(properties));
                others
            }
            _ => &others,
        };
        if !inherent.is_empty() {
            self.delimited(" <{", inherent, "}>", &mut entry);
        }
        if op.regions().len() > 0 {
            self.delimited(" (", op.regions(), ")", |p, region| {
                p.region(region, RegionStyle { empty_block: true, ..RegionStyle::FULL })
            });
        }
        if !others.is_empty() {
            self.delimited(" {", others.iter().copied(), "}", &mut entry);
        }
        self.str(" : ");
        self.functional_type(op.operands().types(), op.results().types());
        turns.sort_by_key(|(name, _)| *name);
        turns.iter().for_each(|(_, met)| self.take_turn(met));
    }
}

/// The location of a place in a file.
pub fn file_location(name: &Attr, line: u32, column: u32) -> Attr {
    Attr::location(Location::File { name: name.clone(), start: (line, column), end: (line, column) })
}

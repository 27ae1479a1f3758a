//! The names that values and blocks get in printed text, exactly as MLIR chooses them.

use rilm_ir::print::AttrPrinter;
use rilm_ir::{Block, Op, Region, Value, ValueId};
use rustc_hash::FxHashSet;

use crate::registry::OpSyntax;

#[derive(Clone, Copy, Default)]
enum Stem {
    #[default]
    Unknown,
    Number(u32),
    Argument(u32),
    /// A position in [`Names::texts`].
    Text(u32),
}

#[derive(Clone, Copy, Default)]
struct Name {
    stem: Stem,
    /// Its position among the results that share the stem, and how many those are.
    index: u32,
    group: u32,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    values: u32,
    arguments: u32,
    conflicts: u32,
}

pub(super) struct Names {
    values: Vec<Name>,
    blocks: Vec<u32>,
    texts: Vec<Box<str>>,
    /// The generic form has no special names, and no number twice.
    generic: bool,
    next: Counters,
    taken: FxHashSet<Box<str>>,
    /// Positions in `texts` of the names in scope.
    in_scope: Vec<u32>,
}

fn sanitized(name: &str) -> String {
    let mut clean = String::from(if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" });
    for byte in name.bytes() {
        match byte {
            b' ' => clean.push('_'),
            _ if byte.is_ascii_alphanumeric() || b"$._-".contains(&byte) => clean.push(byte.into()),
            _ => clean += &format!("{byte:X}"),
        }
    }
    clean
}

impl Names {
    pub(super) fn of(root: Op<'_>, generic: bool) -> Names {
        root.module().forget_memos();
        let mut names = Names {
            values: vec![Name::default(); root.module().value_capacity()],
            blocks: vec![0; root.module().block_capacity()],
            texts: Vec::new(),
            generic,
            next: Counters::default(),
            taken: FxHashSet::default(),
            in_scope: Vec::new(),
        };
        names.name_results(root);
        root.regions().rev().for_each(|region| names.name_region(region));
        names
    }

    /// A region's own values come first, then those of the regions in it, last to first.
    fn name_region(&mut self, region: Region<'_>) {
        let (outer, scope) = (self.next, self.in_scope.len());
        let hook = region.parent_op().and_then(|op| OpSyntax::of(op.def()).entry.argument_names);
        if let Some(hook) = hook.filter(|_| !self.generic && !region.is_empty()) {
            hook(region, &mut |value, name| self.name_as(value.id(), name));
        }
        let mut nested = Vec::new();
        for (number, block) in region.blocks().enumerate() {
            self.blocks[block.id().index()] = number as u32;
            for &argument in block.args().ids() {
                match self.values[argument.index()].stem {
                    Stem::Unknown if number == 0 => self.name_argument(argument),
                    Stem::Unknown => self.name_as(argument, ""),
                    _ => {}
                }
            }
            for op in block.ops() {
                self.name_results(op);
                nested.extend(op.regions());
            }
        }
        nested.into_iter().rev().for_each(|region| self.name_region(region));
        for text in self.in_scope.drain(scope..) {
            self.taken.remove(&self.texts[text as usize]);
        }
        if !self.generic {
            self.next = outer;
        }
    }

    fn name_argument(&mut self, value: ValueId) {
        let number = self.next.arguments;
        let mut name = [0; 16];
        let digits = itoa::Buffer::new().format(number).len();
        name[..3].copy_from_slice(b"arg");
        name[3..3 + digits].copy_from_slice(itoa::Buffer::new().format(number).as_bytes());
        match str::from_utf8(&name[..3 + digits]) {
            Ok(name) if self.taken.contains(name) => self.name_as(value, name),
            _ => self.values[value.index()].stem = Stem::Argument(number),
        }
        self.next.arguments += 1;
    }

    fn name_results(&mut self, op: Op<'_>) {
        let results = op.results().ids();
        let Some(&first) = results.first() else { return };
        let spec = op.def().spec;
        match OpSyntax::of(op.def()).entry.result_names {
            _ if self.generic => {}
            Some(hook) => hook(op, &mut |value, name| self.name_as(value.id(), name)),
            None if spec.results.len() > 1
                && spec.results.iter().all(|result| !result.name.is_empty())
                && !op.implements("OpAsmOpInterface") =>
            {
                for (group, result) in spec.results.iter().enumerate() {
                    op.result_group(group).first().into_iter().for_each(|value| self.name_as(value.id(), result.name));
                }
            }
            None => {}
        }
        if matches!(self.values[first.index()].stem, Stem::Unknown) {
            self.name_as(first, "");
        }
        // A result without a name of its own belongs to the one before it.
        let mut rest = results;
        while let [leader, others @ ..] = rest {
            let size =
                1 + others.iter().take_while(|other| matches!(self.values[other.index()].stem, Stem::Unknown)).count();
            let stem = self.values[leader.index()].stem;
            for (index, value) in rest[..size].iter().enumerate() {
                self.values[value.index()] = Name { stem, index: index as u32, group: size as u32 };
            }
            rest = &rest[size..];
        }
    }

    /// An empty name gives the next number.
    #[inline]
    fn name_as(&mut self, value: ValueId, wanted: &str) {
        self.values[value.index()].stem = if wanted.is_empty() {
            self.next.values += 1;
            Stem::Number(self.next.values - 1)
        } else {
            self.unique(wanted)
        };
    }

    fn unique(&mut self, wanted: &str) -> Stem {
        let mut name = sanitized(wanted);
        let (length, arguments) = (name.len(), self.next.arguments);
        let is_argument = |name: &str| {
            name.strip_prefix("arg")
                .and_then(|number| number.parse::<u32>().ok())
                .is_some_and(|number| number < arguments)
        };
        while self.taken.contains(name.as_str()) || is_argument(&name) {
            name.truncate(length);
            name.push('_');
            name += itoa::Buffer::new().format(self.next.conflicts);
            self.next.conflicts += 1;
        }
        self.taken.insert(name.as_str().into());
        self.in_scope.push(self.texts.len() as u32);
        self.texts.push(name.into());
        Stem::Text(self.texts.len() as u32 - 1)
    }

    fn print_stem(&self, p: &mut AttrPrinter, stem: Stem) {
        match stem {
            Stem::Unknown => p.str("<<UNKNOWN SSA VALUE>>"),
            Stem::Number(number) => {
                p.str("%");
                p.int(number);
            }
            Stem::Argument(number) => {
                p.str("%arg");
                p.int(number);
            }
            Stem::Text(text) => {
                p.str("%");
                p.str(&self.texts[text as usize]);
            }
        }
    }

    pub(super) fn print_value(&self, p: &mut AttrPrinter, value: Value<'_>) {
        let name = self.values[value.id().index()];
        self.print_stem(p, name.stem);
        if name.group > 1 {
            p.str("#");
            p.int(name.index);
        }
    }

    /// `%a, %b:2`.
    pub(super) fn print_results(&self, p: &mut AttrPrinter, op: Op<'_>) {
        let leaders = op.results().ids().iter().map(|value| self.values[value.index()]).filter(|name| name.index == 0);
        rilm_ir::print::Print::list(p, leaders, |p, name| {
            self.print_stem(p, name.stem);
            if name.group > 1 {
                p.str(":");
                p.int(name.group);
            }
        });
    }

    pub(super) fn block_number(&self, block: Block<'_>) -> u32 {
        self.blocks[block.id().index()]
    }
}

//! From `.td` files to [`Definitions`].

mod constraint;
mod cpp_value;
mod format;
mod op;
mod param;
mod project;
mod tblgen;

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::project::{Imported, ProjectImport};
pub use self::tblgen::{Dump, LLVM_MAJOR, TableGen};
use crate::library::{Definitions, Library};
use crate::records::{Record, Records, intern};
use crate::shared::Shared;
use crate::spec::{Class, Constraint, DialectSpec, EnumSpec, ParamSpec, Place};

/// Before MLIR 21 an enum derived from the second only.
const ENUM_CLASSES: [&str; 2] = ["EnumInfo", "EnumAttrInfo"];

/// Why a dialect could not be imported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", place.as_ref().map(|at| format!("{}:{}:{}: ", at.file.display(), at.line, at.column)).unwrap_or_default())]
pub struct ImportError {
    pub message: String,
    pub place: Option<ErrorPlace>,
}

/// Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorPlace {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

impl ImportError {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None }
    }
}

/// Collects the definitions of any number of TableGen runs. Later runs may refer to the classes of earlier ones.
#[derive(Default)]
pub struct Importer {
    definitions: Definitions,
    /// Answers for the classes that no run defines.
    base: Option<Library>,
    keeps_places: bool,
    params: FxHashMap<&'static str, Shared<ParamSpec>>,
    enums: FxHashMap<&'static str, Shared<EnumSpec>>,
    op_names: FxHashMap<&'static str, &'static str>,
    dialects: FxHashSet<&'static str>,
}

impl Importer {
    /// An importer for a project's own dialects, whose definitions know their places.
    fn on_top_of(base: Library) -> Self {
        Self { base: Some(base), keeps_places: true, ..Self::default() }
    }

    pub fn add(&mut self, dump: &Dump) -> Result<(), ImportError> {
        let records = Records::parse(&dump.json)
            .map_err(|error| ImportError::new(format!("cannot read the output of llvm-tblgen: {error}")))?;
        let mut run = Run::new(self, &records, &dump.files);
        records.instances("Dialect").for_each(|dialect| run.dialect(dialect));
        for record in ENUM_CLASSES.iter().flat_map(|class| records.instances(class)) {
            run.enumeration(record);
        }
        for record in records.instances("AttrOrTypeDef") {
            run.param_spec(record)?;
        }
        records.instances("Op").try_for_each(|record| run.op(record))
    }

    pub fn finish(self) -> Definitions {
        self.definitions
    }
}

/// The import of one run's records.
struct Run<'a> {
    importer: &'a mut Importer,
    records: &'a Records,
    files: &'a [PathBuf],
    /// The records that define a C++ class, by its qualified name.
    by_class: FxHashMap<&'static str, Record<'a>>,
    constraints: FxHashMap<&'a str, Shared<Constraint>>,
    classes: FxHashMap<&'static str, Shared<Class>>,
}

impl<'a> Run<'a> {
    fn new(importer: &'a mut Importer, records: &'a Records, files: &'a [PathBuf]) -> Self {
        let kinds = ["AttrInterface", "TypeInterface", "AttrOrTypeDef"];
        let by_class = kinds.iter().flat_map(|kind| records.instances(kind)).map(|def| (cpp_class(def), def)).collect();
        importer.op_names.extend(records.instances("Op").map(|op| (cpp_class(op), op::full_name(op))));
        Self { importer, records, files, by_class, constraints: FxHashMap::default(), classes: FxHashMap::default() }
    }

    fn dialect(&mut self, record: Record<'a>) {
        if !self.importer.dialects.insert(record.text("name")) {
            return;
        }
        let spec = DialectSpec {
            name: record.text("name"),
            summary: record.text("summary").trim(),
            description: description(record),
            allows_unknown_ops: record.bit("allowsUnknownOps"),
            default_type_syntax: record.bit("useDefaultTypePrinterParser"),
            default_attr_syntax: record.bit("useDefaultAttributePrinterParser"),

            place: self.place(record),
        };
        self.importer.definitions.dialects.push(Shared::new(spec));
    }

    fn place(&self, record: Record<'_>) -> Option<Place> {
        let place = self.error_place(record).filter(|_| self.importer.keeps_places)?;
        Some(Place { file: intern(&place.file.to_string_lossy()), line: place.line })
    }

    /// TableGen gives only the file's base name. Of two files with one name, the one nearer the root counts.
    fn error_place(&self, record: Record<'_>) -> Option<ErrorPlace> {
        let (name, line) = record.strings("!locs").next_back()?.rsplit_once(':')?;
        let mut candidates = self.files.iter().filter(|file| file.ends_with(name));
        let first = candidates.next()?;
        let defines = |file: &&PathBuf| std::fs::read_to_string(file).is_ok_and(|text| text.contains(record.name()));
        let file = candidates.find(|other| !defines(&first) && defines(other)).unwrap_or(first);
        Some(ErrorPlace { file: file.clone(), line: line.parse().ok()?, column: 1 })
    }

    fn format_error(&self, record: Record<'_>, message: String) -> ImportError {
        let message = format!("in the assembly format of '{}': {message}", record.name());
        ImportError { message, place: self.error_place(record) }
    }
}

/// The C++ class that a record defines, qualified, without a leading `::`.
fn cpp_class(record: Record<'_>) -> &'static str {
    let namespace = record.str("cppNamespace").unwrap_or_default();
    let name = if record.is_a("Op") {
        let name = record.name();
        name.split_once('_').map_or(name, |(prefix, rest)| if prefix.is_empty() { name } else { rest })
    } else if record.is_a("Interface") {
        record.text("cppInterfaceName")
    } else if record.is_set("enumerants") {
        record.text("className")
    } else {
        return bare(record.text("cppType"));
    };
    bare(intern(&format!("{namespace}::{name}")))
}

/// A C++ name without blanks around it or a leading `::`.
fn bare(name: &str) -> &str {
    name.trim().trim_start_matches(':')
}

/// The names that `name` may stand for inside `scope`, innermost first.
fn qualifications(name: &str, scope: &str) -> Vec<String> {
    let mut scopes: Vec<&str> = std::iter::successors(Some(bare(scope)), |scope| Some(scope.rsplit_once("::")?.0))
        .filter(|_| !name.trim_start().starts_with("::"))
        .collect();
    scopes.push("mlir");
    let mut names: Vec<String> = scopes.iter().map(|scope| format!("{scope}::{}", bare(name))).collect();
    names.push(bare(name).to_owned());
    names
}

/// A description as Markdown: without the indentation that it has in the `.td` file.
fn description(record: Record<'_>) -> &'static str {
    let text = record.str("description").unwrap_or_default();
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let common = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let lines: Vec<&str> = text.lines().map(|line| line[common.min(indentation(line))..].trim_end()).collect();
    intern(lines.join("\n").trim())
}

/// A definition's traits with lists flattened and base interfaces first, each only once.
fn flattened_traits(record: Record<'_>) -> Vec<Record<'_>> {
    fn add<'a>(record: Record<'a>, traits: &mut Vec<Record<'a>>) {
        if record.is_a("TraitList") {
            return record.list("traits").for_each(|inner| add(inner, traits));
        }
        if traits.iter().all(|other| other.name() != record.name()) {
            record.list("baseInterfaces").for_each(|base| add(base, traits));
            traits.push(record);
        }
    }
    let mut traits = Vec::new();
    record.list("traits").for_each(|inner| add(inner, &mut traits));
    traits
}

/// The C++ names of native traits and interfaces, without namespaces and template arguments.
fn trait_names(traits: &[Record<'_>]) -> Vec<&'static str> {
    let mut names = Vec::new();
    for record in traits.iter().filter(|record| record.is_set("trait")) {
        let path = record.text("trait");
        let path = path.split_once('<').map_or(path, |(path, _)| path).trim_end_matches("::Trait");
        let name = path.rsplit(':').next().unwrap_or(path);
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

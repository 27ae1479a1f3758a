//! A view of what `llvm-tblgen --dump-json` prints.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use serde_json::Value;

/// A copy that lives as long as the process. Importing the same text again takes no more memory.
pub(crate) fn intern(text: &str) -> &'static str {
    static STRINGS: LazyLock<Mutex<FxHashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut strings = STRINGS.lock().unwrap_or_else(PoisonError::into_inner);
    strings.get(text).copied().unwrap_or_else(|| {
        let copy: &'static str = Box::leak(text.into());
        strings.insert(copy);
        copy
    })
}

/// All records of one TableGen run.
pub(crate) struct Records(Value);

impl Records {
    pub(crate) fn parse(json: &str) -> Result<Self, serde_json::Error> {
        json.parse().map(Self)
    }

    pub(crate) fn get(&self, name: &str) -> Option<Record<'_>> {
        self.0.get(name).map(|fields| Record { records: self, fields })
    }

    /// The records that derive from a class, sorted by name.
    pub(crate) fn instances(&self, class: &str) -> impl Iterator<Item = Record<'_>> + use<'_> {
        items(&self.0["!instanceof"][class]).filter_map(|name| self.get(name.as_str()?))
    }

    fn referenced(&self, reference: &Value) -> Option<Record<'_>> {
        self.get(reference["def"].as_str()?)
    }
}

fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or([].iter(), |items| items.iter())
}

/// One record. A field that is missing or unset reads as none, empty or false.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    records: &'a Records,
    fields: &'a Value,
}

/// An argument of a dag such as `(ins I32:$x, "int":$y)`.
pub(crate) struct DagArgument<'a> {
    /// Empty for an unnamed one.
    pub name: &'static str,
    pub record: Option<Record<'a>>,
    pub text: Option<&'a str>,
}

impl<'a> Record<'a> {
    pub(crate) fn records(self) -> &'a Records {
        self.records
    }

    pub(crate) fn name(self) -> &'a str {
        self.str("!name").unwrap_or_default()
    }

    pub(crate) fn is_anonymous(self) -> bool {
        self.fields["!anonymous"] == true
    }

    /// Its classes, bases first.
    pub(crate) fn classes(self) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        self.strings("!superclasses")
    }

    pub(crate) fn is_a(self, class: &str) -> bool {
        self.classes().any(|other| other == class)
    }

    /// A string field, unless it is blank.
    pub(crate) fn str(self, field: &str) -> Option<&'a str> {
        self.fields[field].as_str().filter(|text| !text.trim().is_empty())
    }

    /// A string field, to be kept in a specification.
    pub(crate) fn text(self, field: &str) -> &'static str {
        intern(self.fields[field].as_str().unwrap_or_default())
    }

    pub(crate) fn is_set(self, field: &str) -> bool {
        !self.fields[field].is_null()
    }

    pub(crate) fn int(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub(crate) fn bit(self, field: &str) -> bool {
        self.int(field).is_some_and(|bit| bit != 0)
    }

    pub(crate) fn record(self, field: &str) -> Option<Record<'a>> {
        self.records.referenced(&self.fields[field])
    }

    /// The records in a list field.
    pub(crate) fn list(self, field: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        items(&self.fields[field]).filter_map(move |item| self.records.referenced(item))
    }

    /// The strings in a list field.
    pub(crate) fn strings(self, field: &str) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        items(&self.fields[field]).filter_map(Value::as_str)
    }

    pub(crate) fn dag(self, field: &str) -> impl Iterator<Item = DagArgument<'a>> + use<'a> {
        items(&self.fields[field]["args"]).map(move |argument| DagArgument {
            name: intern(argument[1].as_str().unwrap_or_default()),
            record: self.records.referenced(&argument[0]),
            text: argument[0].as_str(),
        })
    }

    /// The C++ condition of a `Pred` record, with its combinators and substitutions applied.
    pub(crate) fn condition(self) -> String {
        self.substituted_condition(&[])
    }

    /// `substitutions` run from the outermost to the innermost, and the innermost applies first.
    fn substituted_condition(self, substitutions: &[(&'a str, &'a str)]) -> String {
        let raw = |field| self.fields[field].as_str().unwrap_or_default();
        let substitute = |text: &str| {
            substitutions.iter().rev().fold(text.to_owned(), |text, (pattern, new)| text.replace(pattern, new))
        };
        let children = |substitutions: &[(&'a str, &'a str)]| -> Vec<String> {
            self.list("children").map(|child| child.substituted_condition(substitutions)).collect()
        };
        let join = |operator, unit: &str| match children(substitutions).as_slice() {
            [] => unit.to_owned(),
            [only] => only.clone(),
            all => format!("(({}))", all.join(operator)),
        };
        match self.record("kind").map(Record::name) {
            Some("PredCombinerAnd") => join(") && (", "true"),
            Some("PredCombinerOr") => join(") || (", "false"),
            Some("PredCombinerNot") => format!("!({})", children(substitutions).concat()),
            Some("PredCombinerSubstLeaves") => {
                children(&[substitutions, &[(raw("pattern"), raw("replacement"))]].concat()).concat()
            }
            Some("PredCombinerConcat") => {
                [substitute(raw("prefix")), children(substitutions).concat(), substitute(raw("suffix"))].concat()
            }
            _ => substitute(raw("predExpr")),
        }
    }
}

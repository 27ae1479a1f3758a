//! The options of a pass.

use super::text::{split_outside_brackets, unwrapped};
use super::{Pass, PipelineError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionKind {
    /// `name`, `name=true` or `name=false`.
    Flag,
    Int,
    /// Integers with commas between them.
    Ints,
    Text,
}

pub struct PassOption {
    pub name: &'static str,
    pub kind: OptionKind,
    pub summary: &'static str,
}

enum Argument {
    Flag(bool),
    Ints(Vec<i64>),
    Text(String),
}

impl OptionKind {
    fn read(self, text: &str) -> Result<Argument, &'static str> {
        match (self, text) {
            (OptionKind::Flag, "" | "true" | "1") => Ok(Argument::Flag(true)),
            (OptionKind::Flag, "false" | "0") => Ok(Argument::Flag(false)),
            (OptionKind::Flag, _) => Err("true or false"),
            (OptionKind::Int, _) => text.parse().map(|value| Argument::Ints(vec![value])).or(Err("an integer")),
            (OptionKind::Ints, _) => {
                let values: Result<_, _> = text.split_terminator(',').map(|item| item.trim().parse()).collect();
                values.map(Argument::Ints).or(Err("integers with commas between them"))
            }
            (OptionKind::Text, _) => Ok(Argument::Text(text.to_owned())),
        }
    }
}

/// The options that a pass was given, each of the kind that it declares.
#[derive(Default)]
pub struct Arguments(Vec<(&'static str, Argument)>);

impl Arguments {
    pub(super) fn parse(pass: &Pass, text: &str) -> Result<Arguments, PipelineError> {
        let pairs = split_outside_brackets(unwrapped(text), char::is_whitespace)?;
        let read = |pair: &str| {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let option = pass.options.iter().find(|option| option.name == name).ok_or_else(|| {
                let message = format!("no such option {name} of the pass '{}'", pass.name);
                PipelineError::unknown(message, name, pass.options.iter().map(|option| option.name))
            })?;
            let argument = option.kind.read(unwrapped(value)).map_err(|expected| {
                PipelineError(format!("the option {name} of the pass '{}' takes {expected}, not '{value}'", pass.name))
            })?;
            Ok((option.name, argument))
        };
        pairs.into_iter().map(read).collect::<Result<_, _>>().map(Arguments)
    }

    fn get(&self, name: &str) -> Option<&Argument> {
        self.0.iter().rfind(|(given, _)| *given == name).map(|(_, argument)| argument)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        if let Argument::Flag(value) = self.get(name)? { Some(*value) } else { None }
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.ints(name).first().copied()
    }

    /// Empty if the option was left out.
    pub fn ints(&self, name: &str) -> &[i64] {
        if let Some(Argument::Ints(values)) = self.get(name) { values } else { &[] }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Argument::Text(text) = self.get(name)? { Some(text) } else { None }
    }
}

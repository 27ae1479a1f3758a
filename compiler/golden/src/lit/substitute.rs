//! Expands `DEFINE`s, `%if`, and a project's own substitutions.

use std::collections::BTreeMap;

use super::script::{Keyword, Statement};
use super::{ScriptError, condition};

/// Definitions that use each other can double a line many times over.
const MAX_LENGTH: usize = 1 << 20;

/// A RUN line in which only paths, such as `%s`, and `%%` are left to expand. That happens word by word, once the
/// shell has split the line, so that no character in a file's name means anything.
pub(crate) struct RunLine {
    pub line: usize,
    pub text: String,
}

pub(crate) fn run_lines(
    statements: &[Statement],
    configured: &BTreeMap<String, String>,
    features: &[String],
) -> Result<Vec<RunLine>, ScriptError> {
    // In the order of application: the latest DEFINE first, and a longer name before its own beginning.
    let mut table: Vec<(&str, &str)> = configured.iter().rev().map(|(name, value)| (&**name, &**value)).collect();
    let mut lines = Vec::new();
    for Statement { keyword, line, text, .. } in statements {
        let outcome = match keyword {
            Keyword::Run => expand(text, &table, features).map(|text| lines.push(RunLine { line: *line, text })),
            Keyword::Define | Keyword::Redefine => define(text, *keyword, &mut table),
            _ => Ok(()),
        };
        outcome.map_err(|message| ScriptError { line: *line, message })?;
    }
    Ok(lines)
}

fn define<'a>(text: &'a str, keyword: Keyword, table: &mut Vec<(&'a str, &'a str)>) -> Result<(), String> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    let is_name = |name: &str| name.starts_with("%{") && name.ends_with('}') && !name.contains(' ');
    let (name, value) = parts.filter(|(name, _)| is_name(name)).ok_or("a definition has the form '%{name} = value'")?;
    match (table.iter_mut().find(|(known, _)| *known == name), keyword) {
        (None, Keyword::Define) => table.insert(0, (name, value)),
        (None, _) => return Err(format!("{name} is not defined yet: use DEFINE")),
        (Some(_), Keyword::Define) => return Err(format!("{name} is defined already: use REDEFINE")),
        (Some(entry), _) => entry.1 = value,
    }
    Ok(())
}

fn expand(text: &str, table: &[(&str, &str)], features: &[String]) -> Result<String, String> {
    let mut text = text.to_owned();
    for (name, value) in table {
        text = text.split("%%").map(|part| part.replace(name, value)).collect::<Vec<_>>().join("%%");
        if text.len() > MAX_LENGTH {
            return Err(format!("the line grows past {MAX_LENGTH} bytes as {name} is expanded"));
        }
    }
    // The last `%if` has none inside it.
    while let Some(start) = text.rfind("%if ") {
        let (chosen, rest) = choose_branch(&text[start + "%if ".len()..], features)?;
        text = [&text[..start], chosen, rest].concat();
    }
    Ok(text)
}

/// Reads `CONDITION %{ A %} %else %{ B %}`. Gives the branch that is taken, and what follows.
fn choose_branch<'a>(text: &'a str, features: &[String]) -> Result<(&'a str, &'a str), String> {
    const FORM: &str = "a conditional has the form '%if CONDITION %{ ... %} %else %{ ... %}'";
    let (condition, rest) = text.split_once("%{").ok_or(FORM)?;
    let (then, rest) = rest.split_once("%}").ok_or(FORM)?;
    let (otherwise, rest) = match rest.trim_start().strip_prefix("%else") {
        Some(branch) => {
            branch.trim_start().strip_prefix("%{").and_then(|branch| branch.split_once("%}")).ok_or(FORM)?
        }
        None => ("", rest),
    };
    Ok((if condition::holds(condition, features)? { then } else { otherwise }, rest))
}

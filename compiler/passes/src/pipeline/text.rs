//! The text of `--pass-pipeline`.

use rilm_ir::limits::MAX_NESTING;

use super::{Pipeline, PipelineError, Step};

pub(super) fn parse(text: &str) -> Result<Pipeline, PipelineError> {
    split_outside_brackets(text, |_| false)?;
    nested(text.trim()).unwrap_or_else(|| {
        let message = "expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'";
        Err(PipelineError(message.into()))
    })
}

/// Reads `anchor(steps)`, if the text has that form.
fn nested(text: &str) -> Option<Result<Pipeline, PipelineError>> {
    let (anchor, steps) = text.strip_suffix(')')?.split_once('(').filter(|(anchor, _)| !anchor.contains('{'))?;
    Some(anchored(anchor.trim(), steps))
}

fn anchored(anchor: &str, steps: &str) -> Result<Pipeline, PipelineError> {
    let mut pipeline = Pipeline { anchor: (anchor != "any").then(|| anchor.to_owned()), steps: Vec::new() };
    for step in split_outside_brackets(steps, |c| c == ',')? {
        match nested(step) {
            Some(inner) => pipeline.steps.push(Step::Nested(inner?)),
            None => {
                let (name, options) = step.split_at(step.find('{').unwrap_or(step.len()));
                pipeline.push(name.trim(), options)?;
            }
        }
    }
    Ok(pipeline)
}

/// The parts of the text, trimmed, without the empty ones. Separators in brackets or quotes do not count.
pub(super) fn split_outside_brackets(text: &str, separates: fn(char) -> bool) -> Result<Vec<&str>, PipelineError> {
    let unbalanced = || PipelineError(format!("unbalanced brackets or quotes in '{text}'"));
    let (mut parts, mut start, mut closers) = (Vec::new(), 0, Vec::new());
    for (at, c) in text.char_indices() {
        match c {
            _ if closers.last() == Some(&c) => drop(closers.pop()),
            _ if matches!(closers.last(), Some('"' | '\'')) => {}
            '(' => closers.push(')'),
            '{' => closers.push('}'),
            '"' | '\'' => closers.push(c),
            ')' | '}' => return Err(unbalanced()),
            _ if closers.is_empty() && separates(c) => {
                parts.push(&text[start..at]);
                start = at + c.len_utf8();
            }
            _ => {}
        }
        if closers.len() > MAX_NESTING as usize {
            return Err(PipelineError(format!("the pipeline is nested more than {MAX_NESTING} levels deep")));
        }
    }
    parts.push(&text[start..]);
    let parts = parts.into_iter().map(str::trim).filter(|part| !part.is_empty());
    if closers.is_empty() { Ok(parts.collect()) } else { Err(unbalanced()) }
}

/// The text without the braces or quotes around it.
pub(super) fn unwrapped(text: &str) -> &str {
    let inside = |(open, close): (char, char)| text.trim().strip_prefix(open)?.strip_suffix(close);
    [('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().find_map(inside).unwrap_or(text)
}

//! The variables of `-D`.

use bstr::ByteSlice;

use super::numeric::parse_block;
use super::variables::{Variables, is_pseudo, read_name};
use super::{Source, SyntaxError, error_at};

/// The line that messages quote for a definition, in three parts. The middle one is parsed.
fn listing(index: usize, definition: &str) -> [String; 3] {
    let lead = format!("Global define #{}: ", index + 1);
    match definition.strip_prefix('#') {
        Some(block) => [format!("{lead}{definition} (parsed as: [[#"), block.replacen('=', ":", 1), "]])\n".to_owned()],
        None => [lead, definition.to_owned(), "\n".to_owned()],
    }
}

pub(super) fn as_source(definitions: &[String]) -> Source {
    let text: String = definitions.iter().enumerate().flat_map(|(index, text)| listing(index, text)).collect();
    Source::verbatim("Global defines", text.into_bytes())
}

/// Gives the variables their values. `source` is [`as_source`] of the same definitions.
pub(super) fn define<'a>(
    definitions: &[String],
    source: &'a Source,
    variables: &mut Variables<'a>,
) -> Result<(), Vec<SyntaxError<'a>>> {
    let mut errors = Vec::new();
    let mut rest = &source.text[..];
    for (index, definition) in definitions.iter().enumerate() {
        let [_, text, _] = listing(index, definition).map(|part| rest.split_off(..part.len()).unwrap_or_default());
        let defined =
            if definition.starts_with('#') { define_number(text, variables) } else { define_string(text, variables) };
        errors.extend(defined.err().into_iter().flatten());
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn define_number<'a>(text: &'a [u8], variables: &mut Variables<'a>) -> Result<(), Vec<SyntaxError<'a>>> {
    let block = parse_block(text, None, variables).map_err(|error| vec![error])?;
    let (Some(name), Some(expression)) = (block.defines, block.expression) else {
        return Err(vec![error_at(&text[text.len()..], "missing operand in expression")]);
    };
    let value = expression.evaluate(variables)?;
    variables.numbers.insert(name, value);
    Ok(())
}

fn define_string<'a>(text: &'a [u8], variables: &mut Variables<'a>) -> Result<(), Vec<SyntaxError<'a>>> {
    let (written, value) = text.split_once_str("=").unwrap_or((text, b""));
    let name = read_name(&mut { written }).map_err(|error| vec![error])?;
    if is_pseudo(name) || name != written {
        let message = format!("invalid name in string variable definition '{}'", written.as_bstr());
        return Err(vec![error_at(written, message)]);
    }
    variables.declare_string(name).map_err(|error| vec![error])?;
    variables.strings.insert(name, value);
    Ok(())
}

//! The `{-# ... #-}` at the end of a file.

use std::io::{self, Write};

use indexmap::IndexSet;
use rilm_ir::Module;
use rilm_ir::print::AttrPrinter;

use crate::lexer::unquote;

/// Writes the builtin resources in `used`, in that order, and all others.
pub(super) fn write(
    module: &Module,
    used: &IndexSet<String>,
    longest: Option<usize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut has_section = false;
    for (section, groups) in [("dialect", &module.resources), ("external", &module.external_resources)] {
        let mut has_group = false;
        for (owner, group) in groups {
            let mut entries: Vec<_> = match (section, owner.as_str()) {
                ("dialect", "builtin") => used.iter().filter_map(|name| group.get_key_value(name)).collect(),
                _ => group.iter().collect(),
            };
            entries.retain(|(_, text)| longest.is_none_or(|longest| text.len() <= longest));
            for (index, (name, text)) in entries.iter().enumerate() {
                if !has_group {
                    write!(out, "{}\n  {section}_resources: {{", if has_section { "," } else { "\n{-#" })?;
                }
                if index == 0 {
                    write!(out, "{}\n    {owner}: {{", if has_group { "," } else { "" })?;
                }
                (has_section, has_group) = (true, true);
                write!(
                    out,
                    "{}\n      {}: ",
                    if index > 0 { "," } else { "" },
                    AttrPrinter::render(|p| p.keyword_or_string(name))
                )?;
                write_value(text, out)?;
            }
            if !entries.is_empty() {
                out.write_all(b"\n    }")?;
            }
        }
        if has_group {
            out.write_all(b"\n  }")?;
        }
    }
    out.write_all(if has_section { b"\n#-}\n" } else { b"" })
}

/// Hex digits come out in upper case, and strings with the printer's own escapes.
fn write_value(text: &[u8], out: &mut dyn Write) -> io::Result<()> {
    match text {
        // The greatest byte is found with vector instructions, which a search that stops early is not.
        [b'"', b'0', b'x', digits @ ..] if digits.iter().fold(0, |greatest, &byte| byte.max(greatest)) >= b'a' => {
            out.write_all(&[&text[..3], &digits.to_ascii_uppercase()].concat())
        }
        [b'"', b'0', b'x', ..] => out.write_all(text),
        [b'"', ..] => out.write_all(AttrPrinter::render(|p| p.string(unquote(text))).as_bytes()),
        _ => out.write_all(text),
    }
}

//! What the parser met that is no error in itself, and what to say of it once the whole text is known.

use rilm_ir::{Code, Diagnostic, Span, nearest};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Registry, Source};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub span: Span,
    pub kind: NoticeKind,
    /// For an older spelling, today's text.
    pub replacement: Option<std::sync::Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NoticeKind {
    Older { old: &'static str, today: &'static str },
    Unknown { op: &'static str },
}

/// The known op that each unknown name is close to. Kept across edits, because the search is slow.
#[derive(Default)]
pub(crate) struct NearOps(FxHashMap<&'static str, Option<&'static str>>);

fn dialect_of(op: &str) -> &str {
    op.split('.').next().unwrap_or(op)
}

/// The edits that rewrite a chunk's older spellings, in order. The new text may hold further ones, in its types.
pub fn upgrade(chunk: &crate::Chunk) -> Vec<(Span, String)> {
    let mut edits: Vec<_> = chunk
        .notices()
        .iter()
        .filter_map(|notice| Some((notice.span, notice.replacement.as_deref()?.to_owned())))
        .collect();
    edits.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    edits.dedup_by(|inner, outer| inner.0.start < outer.0.end);
    edits
}

/// One warning for each older spelling and each unknown dialect, and an error for each mistyped name.
pub(crate) fn diagnose(
    notices: &[Notice],
    source: &Source,
    registry: &Registry,
    near: &mut NearOps,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut seen = FxHashSet::default();
    let firsts: Vec<_> = notices.iter().filter(|notice| seen.insert(notice.kind)).collect();
    let mut foreign = FxHashSet::default();
    for notice in &firsts {
        if let NoticeKind::Unknown { op } = notice.kind {
            let known = registry.dialect(dialect_of(op));
            let near = *near.0.entry(op).or_insert_with(|| near_miss(op, registry));
            if known.map_or(near.is_none(), |dialect| dialect.allows_unknown_ops) {
                foreign.insert(dialect_of(op));
            }
        }
    }
    // Among other unknown dialects, one that resembles a known dialect which the text never uses is one more.
    let has_foreign = !foreign.is_empty();
    for notice in firsts.iter().filter(|_| has_foreign) {
        if let NoticeKind::Unknown { op } = notice.kind
            && let Some(meant) = near.0[op]
        {
            let prefix = format!("{}.", dialect_of(meant));
            if !source.pieces().any(|(_, text)| memchr::memmem::find(text, prefix.as_bytes()).is_some()) {
                foreign.insert(dialect_of(op));
            }
        }
    }
    let meant = |op: &str| near.0[op].filter(|_| !foreign.contains(dialect_of(op)));
    let mut warned = FxHashSet::default();
    for notice in firsts {
        let warning = match notice.kind {
            NoticeKind::Older { old, today } => {
                let message = match old == today {
                    true => format!("this is an older form of '{old}'"),
                    false => format!("'{old}' is an older spelling of '{today}'"),
                };
                Diagnostic::error(Code::OldSpelling, notice.span, message).with_help("`rilm upgrade` rewrites the file")
            }
            NoticeKind::Unknown { op } if meant(op).is_some() || !warned.insert(dialect_of(op)) => continue,
            NoticeKind::Unknown { op } => {
                let message = match registry.dialect(dialect_of(op)) {
                    Some(dialect) => {
                        format!("'{op}' is not among the known ops of '{}', and is not checked", dialect.name)
                    }
                    None => format!("dialect '{}' is unknown, and its ops are not checked", dialect_of(op)),
                };
                Diagnostic::error(Code::UnknownDialect, notice.span, message)
                    .with_help("name its .td file in rilm.toml to have them checked")
            }
        };
        diagnostics.push(*warning.warning());
    }
    for notice in notices {
        if let NoticeKind::Unknown { op } = notice.kind
            && let Some(meant) = meant(op)
        {
            let quotes = (notice.span.len() - op.len() as u32).min(2) / 2;
            let name = Span::new(notice.span.start + quotes, notice.span.end - quotes);
            let error = Diagnostic::error(Code::UnknownOp, notice.span, format!("custom op '{op}' is unknown"));
            diagnostics.push(*error.suggesting(name, Some(meant)));
        }
    }
}

/// In a known dialect a name may be a few letters off. The name of another dialect may be off by one only.
fn near_miss(op: &str, registry: &Registry) -> Option<&'static str> {
    let (dialect, short) = op.split_once('.')?;
    let short_names = |dialect: &str| registry.op_names_of(dialect).collect::<Vec<_>>();
    if registry.dialect(dialect).is_some() {
        let names = short_names(dialect);
        let found = nearest(short, names.iter().map(|name| &name[dialect.len() + 1..]))?;
        return names.into_iter().find(|name| name[dialect.len() + 1..] == *found);
    }
    let meant = nearest(dialect, registry.dialect_names())?;
    short_names(meant).into_iter().find(|name| name[meant.len() + 1..] == *short)
}

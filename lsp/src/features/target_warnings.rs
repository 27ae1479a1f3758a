//! Warns of what a function's targets cannot do. Only a function whose text has changed is lowered again.

use std::hash::{Hash, Hasher};

use rilm_db::lower::extract;
use rilm_db::targets::{Target, functions, has_target_env, own_obstacles, targets_of};
use rilm_ir::{Module, Op, Span};
use rilm_passes::symbols::needed_symbols;
use rilm_syntax::{Chunk, Source};
use rustc_hash::{FxHashMap, FxHasher};
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity};

use super::diagnostics::plain;
use crate::document::{Document, range_of};

/// The warnings of each function by its fingerprint, with spans relative to its start.
pub(crate) type Known = FxHashMap<u64, Vec<(Span, String)>>;

/// Functions beyond this many are not lowered.
const MOST_FUNCTIONS: usize = 1000;

struct Job {
    fingerprint: u64,
    /// Its span in its chunk, and the chunk's offset.
    span: Span,
    offset: u32,
    /// `None` where the warnings are known.
    work: Option<(Vec<Target>, Module)>,
}

/// All that lowering needs from the database.
pub(crate) struct Plan {
    source: Source,
    jobs: Vec<Job>,
}

fn fingerprint(chunk: &Chunk, function: Op<'_>, targets: &[Target]) -> u64 {
    let mut hasher = FxHasher::default();
    targets.hash(&mut hasher);
    needed_symbols(&[function]).iter().for_each(|op| chunk.source().bytes(op.place().whole).hash(&mut hasher));
    function.ancestors().for_each(|op| op.attrs().hash(&mut hasher));
    chunk
        .aliases()
        .filter(|(_, alias)| alias.value.as_location().is_none())
        .for_each(|(name, alias)| (name, &alias.value).hash(&mut hasher));
    hasher.finish()
}

pub(crate) fn plan(document: &Document<'_>, known: &Known) -> Plan {
    let named = &document.file.project(document.db).setup(document.db).targets;
    let all = document
        .analysis
        .parts
        .iter()
        .flat_map(|part| functions(&part.chunk).into_iter().map(move |function| (part, function)));
    let jobs = all
        .filter(|&(_, function)| !named.is_empty() || has_target_env(function))
        .take(MOST_FUNCTIONS)
        .filter_map(|(part, function)| {
            document.poll();
            let fingerprint = fingerprint(&part.chunk, function, named);
            let work = match known.contains_key(&fingerprint) {
                true => None,
                false => extract(&part.chunk, function)
                    .ok()
                    .map(|module| Some((targets_of(function, &module, named), module)))?,
            };
            Some(Job { fingerprint, span: function.place().whole, offset: part.offset, work })
        });
    Plan { source: document.source.clone(), jobs: jobs.collect() }
}

impl Plan {
    /// Lowers what is not known, for as long as `is_wanted` holds.
    pub(crate) fn run(self, known: &mut Known, is_wanted: impl Fn() -> bool) -> Option<Vec<Diagnostic>> {
        let (mut warnings, current): (Vec<_>, Vec<_>) =
            (Vec::new(), self.jobs.iter().map(|job| job.fingerprint).collect());
        for Job { fingerprint, span, offset, work } in self.jobs {
            if let Some((targets, module)) = work {
                is_wanted().then_some(())?;
                let own = own_obstacles(&module, span, &targets).into_iter();
                known.insert(
                    fingerprint,
                    own.map(|found| (found.span.shifted(span.start.wrapping_neg()), found.message)).collect(),
                );
            }
            warnings.extend(known[&fingerprint].iter().map(|(relative, message)| {
                plain(
                    range_of(&self.source, relative.shifted(offset + span.start)),
                    DiagnosticSeverity::WARNING,
                    message.clone(),
                )
            }));
        }
        known.retain(|fingerprint, _| current.contains(fingerprint));
        Some(warnings)
    }
}

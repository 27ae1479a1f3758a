//! A text with edits marked in it, each as `\x01` and the byte to type or as `\x02` to delete the next one.
//! After each edit, the chunk must be what a cold parse gives.
#![no_main]

#[path = "../../compiler/dialects/tests/observe/mod.rs"]
mod observe;

use observe::{cold, observed};
use rilm_ir::Span;
use rilm_syntax::{Options, Source};

const MOST_EDITS: usize = 6;

libfuzzer_sys::fuzz_target!(|marked: &[u8]| {
    let (mut text, mut edits, mut bytes) = (Vec::new(), Vec::new(), marked.iter().copied().filter(u8::is_ascii));
    while let Some(byte) = bytes.next() {
        match byte {
            1 => edits.push((text.len() as u32, 0, Vec::from_iter(bytes.next()))),
            2 => edits.push((text.len() as u32, 1, Vec::new())),
            _ => text.push(byte),
        }
    }
    let mut chunk = cold(&Source::new(text));
    // From the last, so that the places of the others stay true.
    for (at, removed, typed) in edits.into_iter().rev().take(MOST_EDITS) {
        let source = chunk.source().edited(Span::new(at, chunk.source().len().min(at + removed)), &typed);
        chunk = chunk.updated(rilm_dialects::registry(), source.clone(), Options::RECOVERING);
        assert_eq!(observed(&chunk), observed(&cold(&source)));
    }
});

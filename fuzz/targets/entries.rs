//! Any text as a Matrix Market or FROSTT file.
#![no_main]

use rilm_ir::Type;
use rilm_runtime::entries::{Entries, Wanted};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (rank, takes_complex) in [(1, false), (2, false), (2, true), (3, false)] {
        let Ok(entries) = Entries::parse(text, Wanted { rank, takes_complex, mirrors: true }) else { continue };
        // Generated code trusts these.
        let mut coordinates = entries.coordinates.iter().zip(entries.sizes.iter().cycle());
        assert!(coordinates.all(|(at, &size)| (0..size).contains(at)));
        for element in [Type::f64(), Type::i1(), Type::i64()] {
            _ = entries.to_tensors(element);
        }
    }
});

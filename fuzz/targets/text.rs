//! Any bytes as MLIR, read as `opt` and as the editor do, and then printed, formatted and upgraded.
#![no_main]

use rilm_syntax::{Chunk, Options, PrintOptions, Source, layout, print_module, upgrade};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (_, source) in Source::new(rilm_files::decode(bytes.to_vec().into())).chunks() {
        let strict = Chunk::new(rilm_dialects::registry(), source.clone(), Options::STRICT);
        if !strict.has_errors() {
            print_module(strict.module(), &PrintOptions::default(), &mut std::io::sink()).unwrap();
        }
        let chunk = Chunk::new(rilm_dialects::registry(), source, Options::RECOVERING);
        for (span, _) in layout(&chunk).into_iter().chain(upgrade(&chunk)) {
            assert!(span.start <= span.end && span.end <= chunk.source().len());
        }
    }
});

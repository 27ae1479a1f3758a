//! Any bytes as a check file, matched against themselves without the lines that are comments.
#![no_main]

use rilm_golden::filecheck::{Options, Source, check};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().starts_with(b"//"));
    let input = Source::new("input", lines.flatten().copied().collect(), false);
    check(&Options::default(), &Source::new("checks", bytes.to_vec(), false), || Ok(input), &mut Vec::new());
});

//! Files as people save them: every command reads them as the clean file, and rewrites only what it means to.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::Scratch;

const NAME: &str = "café au lait.mlir";

/// The ways to save a text that a rewrite must keep.
const SAVINGS: [fn(&str) -> Vec<u8>; 5] = [
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{FEFF}{text}").into(),
    |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    |text| text.chars().map(|character| character as u8).collect(),
];

fn variants(text: &str) -> impl Iterator<Item = Vec<u8>> {
    let spaced = [text.replace("  ", "\t"), text.replace(' ', "\u{A0}")];
    SAVINGS.iter().map(|save| save(text)).chain(spaced.map(String::into_bytes))
}

const TEST: &str = "\
// RUN: rilm opt %s | FileCheck %s
// Déjà vu.
// CHECK-LABEL: func.func @f(
// CHECK-SAME:  %[[X:.*]]: f32) -> f32 {
// CHECK-NEXT:  %[[Y:.*]] = arith.negf %[[X]] : f32
// CHECK-NEXT:  return %[[Y]] : f32
// CHECK-NEXT:  }
func.func @f(%x: f32) -> f32 {
  %y = arith.negf %x : f32
  return %y : f32
}
";

/// Each command that rewrites a file, with a text that it turns into [`TEST`].
fn rewrites() -> [(&'static [&'static str], String); 3] {
    [
        (&["fmt", NAME], TEST.replace("  return %y", "return %y")),
        (&["upgrade", NAME], TEST.replace("\nfunc.func", "\nfunc")),
        (&["test", "--update", NAME], TEST.replace("= arith.negf %[[", "= arith.addf %[[")),
    ]
}

#[test]
fn a_source_reads_the_same_however_it_was_saved() {
    let scratch = Scratch::with(&[(NAME, TEST)]);
    let printed = scratch.rilm(&["opt", NAME]).exits(0).stdout;
    for variant in variants(TEST) {
        scratch.write(NAME, variant);
        assert_eq!(scratch.rilm(&["opt", NAME]).exits(0).stdout, printed);
        assert_eq!(scratch.rilm(&["check", "."]).exits(0).stderr, "");
        assert_eq!(scratch.rilm(&["run", NAME, "--device=interp", "--input=f32=2"]).exits(0).stdout, "f32=-2.0\n");
        scratch.rilm(&["test", "."]).exits(0).says("1 passed");
        scratch.rilm_with_input(&["filecheck", NAME], &printed.replace("negf", "addf")).exits(1);
    }
}

#[test]
fn an_annotation_reads_the_same_however_it_was_saved() {
    let test = "// é\n// expected-error @+1 {{use of undeclared}}\n%y = arith.negf %x : f32\n";
    let scratch = Scratch::with(&[]);
    for variant in variants(test) {
        scratch.write(NAME, variant);
        scratch.rilm(&["opt", "--verify-diagnostics", NAME]).exits(0);
        scratch.rilm(&["check", "--deny-warnings", NAME]).exits(0);
    }
}

#[test]
fn settings_and_matrices_read_the_same_however_they_were_saved() {
    let identity = "func.func @main(%a: tensor<?x?xf64>) -> tensor<?x?xf64> { return %a : tensor<?x?xf64> }";
    let scratch = Scratch::with(&[("a.mlir", identity), ("b.mlir", "// REQUIRES: mine\n// RUN: true\n")]);
    let run = || scratch.rilm(&["run", "a.mlir", "--device=interp", "--input=a.mtx"]);
    for save in SAVINGS {
        scratch.write("rilm.toml", save("# é\n[test]\nfeatures = ['mine']\n"));
        scratch.write("a.mtx", save("%%MatrixMarket matrix coordinate real general\n% é\n1 2 1\n1 2 1.5\n"));
        assert_eq!(run().exits(0).stdout, "1x2xf64=[[0.0, 1.5]]\n");
        scratch.rilm(&["test"]).exits(0).says("1 passed");
    }
    scratch.write("a.mtx", "");
    run().exits(1).says("the file is empty");
}

#[test]
fn a_rewrite_keeps_the_encoding_and_the_line_ends() {
    let scratch = Scratch::with(&[]);
    for (command, before) in rewrites() {
        for save in SAVINGS {
            scratch.write(NAME, save(&before));
            scratch.rilm(command).exits(0);
            assert_eq!(fs::read(scratch.path(NAME)).unwrap(), save(TEST), "{command:?}");
        }
    }
}

#[test]
fn a_rewrite_keeps_links_and_permissions() {
    for (command, before) in rewrites() {
        let scratch = Scratch::with(&[("elsewhere/a.txt", &before)]);
        let target = scratch.path("elsewhere/a.txt");
        symlink(&target, scratch.path(NAME)).unwrap();
        fs::set_permissions(&target, Permissions::from_mode(0o750)).unwrap();
        scratch.rilm(command).exits(0);
        assert_eq!(scratch.read("elsewhere/a.txt"), TEST);
        assert!(scratch.path(NAME).is_symlink());
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    }
}

#[test]
fn a_read_only_or_damaged_file_is_not_rewritten() {
    for (command, before) in rewrites() {
        let scratch = Scratch::with(&[]);
        let half_a_pair = [SAVINGS[2](&format!("{before}// ")), vec![0x00, 0xD8]].concat();
        scratch.write(NAME, &half_a_pair);
        scratch.rilm(command).exits(1).says("damaged UTF-16");
        assert_eq!(fs::read(scratch.path(NAME)).unwrap(), half_a_pair);

        scratch.write(NAME, &before);
        fs::set_permissions(scratch.path(NAME), Permissions::from_mode(0o444)).unwrap();
        scratch.rilm(command).exits(1).says("it is read-only");
        assert_eq!(scratch.read(NAME), before);
    }
}

use crate::support::{Outcome, RILM, Scratch};

#[test]
fn a_wrong_call_has_status_2() {
    Scratch::with(&[]).rilm(&["--no-such-flag"]).exits(2).says("--no-such-flag");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::of(Scratch::with(&[]).command(RILM).arg("--help").stdout(writer)).exits(0);
    assert_eq!(outcome.stderr, "");
}

#[test]
fn bash_completes_commands() {
    let scratch = Scratch::with(&[]);
    scratch.write("rilm.bash", scratch.rilm(&["completions", "bash"]).exits(0).stdout);
    let script = ". ./rilm.bash; COMP_WORDS=(rilm upg) COMP_CWORD=1; _rilm rilm upg rilm; echo \"${COMPREPLY[@]}\"";
    assert_eq!(Outcome::of(scratch.command("bash").args(["-c", script])).exits(0).stdout, "upgrade\n");
}

#[test]
fn each_command_has_a_man_page() {
    let scratch = Scratch::with(&[]);
    scratch.rilm(&["man"]).exits(0).says(".TH rilm 1").says(r"rilm\-build(1)");
    scratch.rilm(&["man", "pages"]).exits(0);
    assert!(scratch.read("pages/rilm-build.1").contains(r"\-\-depfile"));
}

#[test]
fn a_write_that_fails_or_is_killed_halfway_loses_nothing() {
    let old = "// RUN: rilm opt %s | FileCheck %s\n".to_owned()
        + &(0..200).map(|n| format!("func @f{n}() {{\nreturn\n}}\n")).collect::<String>();
    let today = old.replace("func @", "func.func @");
    let commands = [
        (&today, "fmt a.mlir"),
        (&old, "upgrade a.mlir"),
        (&today, "test --update a.mlir"),
        (&today, "build b.mlir --emit llvm -o a.mlir"),
    ];
    // Past the limit on a file's size a write fails, as on a full disk, or a signal ends the program.
    for signal in ["trap '' XFSZ", ":"] {
        for (text, command) in commands {
            let scratch = Scratch::with(&[("a.mlir", text), ("b.mlir", text)]);
            let script = format!("{signal}; ulimit -c 0 -f 1; exec \"$0\" {command}");
            let outcome = Outcome::of(scratch.command("bash").args(["-c", &script, RILM]));
            assert_ne!(outcome.status, 0, "{command}");
            assert_eq!(&scratch.read("a.mlir"), text, "{command}");
        }
    }
}

const NEGATE: &str = "func.func @f(%x: f32) -> f32 {\n  %y = arith.negf %x : f32\n  return %y : f32\n}\n";

#[test]
fn a_failure_stays_one_when_nobody_reads_the_errors() {
    let scratch = Scratch::with(&[("a.mlir", "func.func (")]);
    for command in ["check", "opt", "fmt", "build", "run"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Outcome::of(scratch.command(RILM).args([command, "a.mlir"]).stderr(writer)).exits(1);
    }
}

#[test]
fn a_path_that_gives_no_source_is_named() {
    let scratch = Scratch::with(&[("folder/notes.txt", "")]);
    for command in ["check", "opt", "fmt", "upgrade", "build", "run", "test"] {
        scratch.rilm(&[command, "absent.mlir"]).exits(1).says("'absent.mlir': No such file");
    }
    for command in ["check", "fmt", "build"] {
        scratch.rilm(&[command, "folder"]).exits(1).says("found no .mlir files in 'folder'");
        scratch.rilm(&[command, "-", "folder"]).exits(2).says("cannot be one of several");
    }
    scratch.rilm_with_input(&["check", "--format=gnu", "-"], "module (").exits(1).says("<stdin>:1:");
}

#[test]
fn no_output_replaces_a_source_or_another_output() {
    let scratch = Scratch::with(&[("a.mlir", NEGATE)]);
    scratch.rilm(&["run", "a.mlir", "--input=f32=1", "--output=./a.mlir"]).exits(2).says("is also an input");
    scratch.rilm(&["build", "a.mlir", "-o", "a.o", "--depfile=a.mlir"]).exits(2).says("is also an input");
    scratch.rilm(&["build", "a.mlir", "-o", "a.h", "--header"]).exits(2).says("would both be written to 'a.h'");
    scratch.rilm(&["build", "a.mlir", "-o", "a.so", "--target=vulkan"]).exits(2).says("not so");
    scratch.rilm(&["run", "a.mlir", "--input=f32=1", "--output=-"]).exits(2).says("needs a file");
    assert_eq!(scratch.read("a.mlir"), NEGATE);
    scratch.write("b.mlir", "// RUN: true\n");
    scratch.rilm(&["test", "--junit", "b.mlir"]).exits(2).says("is also an input");
}

#[test]
fn habits_from_lit_and_iree_carry_over() {
    let scratch = Scratch::with(&[("a.mlir", NEGATE), ("b.mlir", "// RUN: mlir-opt %s\n")]);
    scratch.rilm(&["run", "a.mlir", "--input=f32=1", "--output=@y.npy"]).exits(0);
    assert!(scratch.path("y.npy").exists());
    scratch.rilm(&["run", "a.mlir", "--input=@y.npy"]).exits(0).says("f32=1.0");
    Outcome::of(scratch.command(RILM).args(["test", "-sv"]).env("PATH", ".")).exits(1).says("mlir-opt = \"rilm opt\"");
}

#[test]
fn an_output_gets_its_folder_or_an_error_that_names_it() {
    let scratch = Scratch::with(&[("a.mlir", NEGATE)]);
    scratch.rilm(&["opt", "a.mlir", "-o", "new/a.mlir"]).exits(0);
    assert!(scratch.read("new/a.mlir").contains("arith.negf"));
    scratch.rilm(&["opt", "a.mlir", "-o", "/dev/full"]).exits(1).says("cannot write '/dev/full'");
}

#[test]
fn a_missing_linker_is_no_fault_of_a_line() {
    let scratch = Scratch::with(&[("a.mlir", NEGATE)]);
    let build =
        |format| Outcome::of(scratch.command(RILM).args(["build", "a.mlir", "--format", format]).env("PATH", "."));
    assert!(!build("human").exits(1).says("error[link]: cannot link with 'ld'").stderr.contains("func.func"));
    build("gnu").exits(1).says("a.mlir: error: cannot link with 'ld'");
}

#[test]
fn help_and_completion_know_the_flags_of_opt_and_filecheck() {
    let scratch = Scratch::with(&[]);
    scratch.rilm(&["help", "opt"]).exits(0).says("--split-input-file").says("tile-sizes");
    scratch.rilm(&["help", "filecheck"]).exits(0).says("--check-prefixes");
    scratch.rilm(&["completions", "zsh"]).exits(0).says("--canonicalize").says("--check-prefixes");
    scratch.rilm(&["opt", "--version"]).exits(0).says(env!("CARGO_PKG_VERSION"));
}

#[test]
fn every_code_is_explained() {
    let scratch = Scratch::with(&[]);
    for code in rilm_ir::Code::ALL {
        assert!(scratch.rilm(&["explain", code.name()]).exits(0).stdout.ends_with(".\n"), "{code:?}");
    }
}

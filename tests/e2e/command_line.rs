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

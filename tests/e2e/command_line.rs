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

//! The project's own golden tests.

use std::process::Command;

use crate::support::{Outcome, RILM, repository_path};

#[test]
fn golden_tests_pass() {
    Outcome::of(Command::new(RILM).arg("test").arg(repository_path("tests/golden"))).exits(0);
}

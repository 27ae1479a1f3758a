//! The plugins in real editors, which `scripts/setup --tests` installs. The scripts are in `editors/`.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::support::{Outcome, RILM, installed_tool, repository_path};

/// A program from one of the environments that `scripts/setup` makes, with that environment first on `PATH`.
fn tool(environment: &str, program: &str) -> Command {
    let mut path = vec![installed_tool(environment).join("bin")];
    path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
    let mut command = Command::new(program);
    command.env("PATH", env::join_paths(path).unwrap());
    command
}

fn neovim(scenario: &str) {
    let script = repository_path("tests/e2e/editors/neovim.lua");
    Outcome::of(tool("nvim", "nvim").args(["--clean", "-l"]).arg(script).args([scenario, RILM])).exits(0);
}

#[test]
fn neovim_highlights_and_is_healthy() {
    neovim("highlighting");
}

#[test]
fn neovim_session() {
    neovim("session");
}

#[test]
fn vscode_session() {
    let extension = repository_path("editors/vscode");
    for script in ["check", "package"] {
        Outcome::of(tool("code-server", "npm").current_dir(&extension).args(["run", script])).exits(0);
    }
    let script = repository_path("tests/e2e/editors/vscode.mjs");
    let screenshots = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
    Outcome::of(tool("code-server", "node").arg(script).arg(RILM).arg(screenshots)).exits(0);
}

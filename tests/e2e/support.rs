//! A scratch folder in which tests run `rilm`.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub(crate) const RILM: &str = env!("CARGO_BIN_EXE_rilm");
/// The one for which `scripts/setup` installs numpy, whichever comes first on `PATH`.
pub(crate) const PYTHON: &str = "/usr/bin/python3";

/// A path within the project's source tree.
pub(crate) fn repository_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// A program of LLVM 22, which `scripts/setup` installs.
pub(crate) fn llvm_tool(name: &str) -> PathBuf {
    static FOLDER: LazyLock<String> =
        LazyLock::new(|| Outcome::of(Command::new("llvm-config-22").arg("--bindir")).stdout);
    Path::new(FOLDER.trim_end()).join(name)
}

/// How a program ended. `status` is -1 after a signal.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output or standard error holds `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert!(stdout.contains(text) || stderr.contains(text), "no {text:?} in:\n{stdout}{stderr}");
        self
    }
}

pub(crate) struct Scratch(tempfile::TempDir);

impl Scratch {
    /// A new folder with these files, given as name and content.
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        for (name, content) in files {
            scratch.write(name, content);
        }
        scratch
    }

    /// A new folder with a folder of the repository at `place`.
    pub(crate) fn copy_of(folder: &str, place: &str) -> Self {
        let scratch = Self::with(&[]);
        Outcome::of(scratch.command("cp").arg("-rT").arg(repository_path(folder)).arg(place)).exits(0);
        scratch
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command that runs in this folder.
    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    pub(crate) fn command_with_rilm_on_path(&self, program: &str) -> Command {
        let mut command = self.command(program);
        let folder = Path::new(RILM).parent().unwrap().display();
        command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
        command
    }

    pub(crate) fn rilm(&self, arguments: &[&str]) -> Outcome {
        self.rilm_with_input(arguments, "")
    }

    pub(crate) fn rilm_with_input(&self, arguments: &[&str], input: &str) -> Outcome {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        stdin.rewind().unwrap();
        Outcome::of(self.command(RILM).args(arguments).stdin(stdin))
    }
}

/// A path below the folder where `scripts/setup` installs what is not a system package.
pub(crate) fn installed_tool(relative: &str) -> PathBuf {
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let tools = std::env::var_os("RILM_TOOLS").map_or(cache.join("rilm"), PathBuf::from);
    tools.join(relative)
}

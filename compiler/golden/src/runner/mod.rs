//! Finds tests and runs them.
//!
//! Tests run in a few long-lived worker processes, and a worker calls rilm's own tools in process. So a test costs no
//! process of its own, and yet a crash or a hang takes down one worker only, which is replaced.

mod config;
mod discover;
mod execute;
mod interpreter;
mod outcome;
mod pool;
mod program;
pub mod report;
mod revise;
mod watch;
mod worker;

use std::path::Path;

pub use discover::{Test, discover};
pub use outcome::{Failure, Outcome, Verdict};
pub use pool::Pool;
pub use watch::Watcher;
pub use worker::serve;

/// What a program wrote, and how it ended.
#[derive(Default)]
pub struct Output {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// The commands of `rilm` that can run inside a worker.
pub trait InProcess {
    /// Runs `rilm ARGUMENTS`, or gives `None` for a command that needs a process of its own.
    fn run(&self, arguments: &[String], stdin: &[u8], working_dir: &Path) -> Option<Output>;
}

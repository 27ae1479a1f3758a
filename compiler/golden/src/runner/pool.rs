//! Hands tests to workers.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::execute::Job;
use super::worker::Worker;
use super::{Outcome, Test, Verdict};

const DEFAULT_TIMEOUT: u64 = 120;

pub struct Pool<'a> {
    /// The program, and its arguments, that calls [`serve`](super::serve).
    pub worker: (PathBuf, &'a [&'a str]),
    pub size: NonZeroUsize,
    /// In seconds, for each test; 0 is no limit. It overrides `rilm.toml`.
    pub timeout: Option<u64>,
    /// Whether to rewrite CHECK lines and annotations.
    pub updates: bool,
}

impl Pool<'_> {
    /// Runs `tests`, and tells `on_outcome` of each as it ends. Gives all outcomes, sorted by name.
    pub fn run(&self, tests: &[Test], mut on_outcome: impl FnMut(&Outcome)) -> anyhow::Result<Vec<Outcome>> {
        let scratch =
            tempfile::Builder::new().prefix("rilm-test-").tempdir().context("cannot create a temporary folder")?;
        // Long tests go first, so that none is left to run alone at the end.
        let mut queue: Vec<&Test> = tests.iter().collect();
        queue.sort_by_key(|test| Reverse(test.size));
        let (queue, taken, scratch) = (&queue, &AtomicUsize::new(0), scratch.path());

        let mut outcomes = Vec::new();
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for sender in vec![sender; self.size.get().min(tests.len())] {
                scope.spawn(move || {
                    let mut worker = None;
                    loop {
                        let index = taken.fetch_add(1, Ordering::Relaxed);
                        let Some(test) = queue.get(index) else { break };
                        if sender.send(self.run_one(test, &scratch.join(index.to_string()), &mut worker)).is_err() {
                            break;
                        }
                    }
                });
            }
            for outcome in receiver {
                let outcome = outcome.context("cannot run a worker process")?;
                on_outcome(&outcome);
                outcomes.push(outcome);
            }
            anyhow::Ok(())
        })?;
        outcomes.sort_by(|first, second| first.name.cmp(&second.name));
        Ok(outcomes)
    }

    fn run_one(&self, test: &Test, scratch: &Path, idle: &mut Option<Worker>) -> std::io::Result<Outcome> {
        let mut worker = idle.take().map_or_else(|| self.start_worker(), Ok)?;
        let limit = match self.timeout.or(test.config.timeout).unwrap_or(DEFAULT_TIMEOUT) {
            0 => Duration::MAX,
            seconds => Duration::from_secs(seconds),
        };
        let start = Instant::now();
        let job = Job { test: test.clone(), scratch: scratch.to_owned(), updates: self.updates };
        let (verdict, failure) = worker.run(&job, limit)?;
        *idle = Some(worker).filter(|_| !matches!(verdict, Verdict::TimedOut | Verdict::Crashed));
        Ok(Outcome {
            name: job.test.name,
            path: job.test.path,
            verdict,
            seconds: start.elapsed().as_secs_f64(),
            failure,
        })
    }

    fn start_worker(&self) -> std::io::Result<Worker> {
        let mut command = Command::new(&self.worker.0);
        command.args(self.worker.1);
        Worker::start(command)
    }
}

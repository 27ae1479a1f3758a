//! A worker process, from both sides. Jobs and events are lines of JSON on its standard input and output.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getpid, kill_process_group};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::execute::{Execution, Job};
use super::{Failure, InProcess, Verdict};
use crate::lit::substitute::RunLine;

#[derive(Deserialize, Serialize)]
enum Event {
    Running { line: usize, command: String },
    Finished(Verdict, Option<Failure>),
}

fn send(mut stream: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line)
}

/// Reads messages on a thread of its own, which calls `at_end` when the stream closes.
fn receive<T: DeserializeOwned + Send + 'static>(stream: impl Read + Send + 'static, at_end: fn()) -> Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let lines = BufReader::new(stream).split(b'\n').map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_slice(&line).ok()).for_each(|message| _ = sender.send(message));
        at_end();
    });
    receiver
}

/// Is a worker: runs the jobs that arrive on standard input.
pub fn serve(tools: &dyn InProcess) -> io::Result<()> {
    // A worker leads a process group, which Ctrl-C does not reach. So it ends the group when the runner is gone.
    let jobs = receive::<Job>(io::stdin(), || _ = kill_process_group(getpid(), Signal::KILL));
    let announce =
        |run: &RunLine| _ = send(io::stdout(), &Event::Running { line: run.line, command: run.text.clone() });
    for job in jobs {
        let (verdict, failure) = Execution { job: &job, tools, announce: &announce }.run();
        send(io::stdout(), &Event::Finished(verdict, failure))?;
    }
    Ok(())
}

/// Dropping it ends the process and all that it started.
pub(super) struct Worker {
    child: Child,
    events: Receiver<Event>,
    /// Its standard error, where a panic leaves its message.
    last_words: File,
}

impl Worker {
    pub(super) fn start(mut command: Command) -> io::Result<Self> {
        let last_words = tempfile::tempfile()?;
        let (events, events_end) = io::pipe()?;
        let child = command
            .stdin(Stdio::piped())
            .stdout(events_end)
            .stderr(last_words.try_clone()?)
            .process_group(0)
            .spawn()?;
        Ok(Self { child, events: receive(events, || ()), last_words })
    }

    /// After [`Verdict::TimedOut`] or [`Verdict::Crashed`], the worker is of no more use.
    pub(super) fn run(&mut self, job: &Job, limit: Duration) -> io::Result<(Verdict, Option<Failure>)> {
        if let Some(stdin) = &self.child.stdin {
            // A worker that is gone shows below, as a crash.
            _ = send(stdin, job);
        }
        let start = Instant::now();
        let mut failure = Failure::at(1, "");
        let verdict = loop {
            match self.events.recv_timeout(limit.saturating_sub(start.elapsed())) {
                Ok(Event::Running { line, command }) => (failure.line, failure.command) = (line, command),
                Ok(Event::Finished(verdict, failure)) => return Ok((verdict, failure)),
                Err(RecvTimeoutError::Timeout) => {
                    failure.message = format!("the test did not end within {} s", limit.as_secs());
                    break Verdict::TimedOut;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    failure.message = format!("the test crashed ({})", self.child.wait()?);
                    break Verdict::Crashed;
                }
            }
        };
        let mut output = Vec::new();
        self.last_words.rewind()?;
        self.last_words.read_to_end(&mut output)?;
        failure.output = String::from_utf8_lossy(&output).into_owned();
        Ok((verdict, Some(failure)))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if the process is gone already.
        _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        _ = self.child.wait();
    }
}

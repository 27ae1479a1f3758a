//! Runs the shell commands of a test. The stages of a pipeline run one after another, and every one must succeed.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::program::Program;
use super::{InProcess, Output, Test};
use crate::lit::shell::{self, Command, Guard, Pipeline, Redirection, Stream, Word};
use crate::update::Observation;

#[derive(Clone, PartialEq)]
enum Sink {
    Pipe,
    Log,
    File(PathBuf),
}

pub(super) struct Interpreter<'a> {
    test: &'a Test,
    tools: &'a dyn InProcess,
    /// What `%s` and its like stand for. No name is the beginning of a later one.
    paths: Vec<(&'static str, String)>,
    scratch: &'a Path,
    working_dir: PathBuf,
    exported: Vec<(String, Option<String>)>,
    /// What the current line's programs wrote and nothing consumed.
    pub log: Vec<u8>,
    /// If this is `Some`, every program's run is added.
    pub observations: Option<Vec<Observation>>,
}

impl<'a> Interpreter<'a> {
    /// `source` is the file that `%s` names, and `scratch` a folder for `%t` that need not exist yet.
    pub(super) fn new(test: &'a Test, source: &Path, scratch: &'a Path, tools: &'a dyn InProcess) -> Self {
        let folder = test.path.parent().unwrap_or(&test.path);
        let name = test.path.file_name().unwrap_or_default().display().to_string();
        let text = |path: &Path| path.display().to_string();
        let paths = vec![
            ("s", text(source)),
            ("S", text(folder)),
            ("p", text(folder)),
            ("t", text(&scratch.join(format!("{name}.tmp")))),
            ("T", text(scratch)),
            ("basename_t", name),
            ("{pathsep}", ":".to_owned()),
            ("%", "%".to_owned()),
        ];
        let working_dir = folder.to_owned();
        Self { test, tools, paths, scratch, working_dir, exported: Vec::new(), log: Vec::new(), observations: None }
    }

    /// Runs one RUN line. The error says which program failed, and how.
    pub(super) fn run_line(&mut self, line: &str) -> Result<(), String> {
        self.log.clear();
        if ["%t", "%T", "%/t", "%/T"].iter().any(|name| line.contains(name)) {
            fs::create_dir_all(self.scratch).map_err(|error| format!("cannot create a folder for %t: {error}"))?;
        }
        let mut complaint = None;
        for Pipeline { guard, commands } in shell::parse(line)? {
            if guard == Guard::Always || (guard == Guard::AfterFailure) == complaint.is_some() {
                complaint = self.run_pipeline(&commands)?;
            }
        }
        complaint.map_or(Ok(()), Err)
    }

    /// Gives a complaint about the first stage that failed.
    fn run_pipeline(&mut self, commands: &[Command]) -> Result<Option<String>, String> {
        let (mut piped, mut first_complaint) = (Vec::new(), None);
        for command in commands {
            let complaint = self.run_command(command, &mut piped)?;
            first_complaint = first_complaint.or(complaint);
        }
        self.log.append(&mut piped);
        Ok(first_complaint)
    }

    /// Reads `piped`, and leaves its own output there.
    fn run_command(&mut self, command: &Command, piped: &mut Vec<u8>) -> Result<Option<String>, String> {
        let mut stdin = std::mem::take(piped);
        let sinks = self.redirect(&command.redirections, &mut stdin)?;
        let words: Vec<String> = command.words.iter().flat_map(|word| self.expand_word(word)).collect();
        let (mut wrappers, words) = shell::unwrap(&words);
        if words.is_empty() {
            return Err("a command is missing".into());
        }
        if self.run_builtin(words)? {
            return Ok(None);
        }
        if !wrappers.clears_environment {
            wrappers.variables.splice(..0, self.exported.iter().cloned());
        }
        let (working_dir, config) = (&self.working_dir, &self.test.config);
        let program = Program {
            words,
            wrappers: &wrappers,
            stdin: &stdin,
            joins_streams: sinks[0] == sinks[1],
            working_dir,
            config,
        };
        let Output { status, stdout, stderr } = program.run(self.tools)?;
        if let Some(observations) = self.observations.as_mut().filter(|_| wrappers.negations == 0) {
            observations.extend(Observation::of(words, stdin, &stderr, &self.working_dir));
        }
        // MLIR's tools write their diagnostics before their result.
        self.deliver(stderr, &sinks[1], piped)?;
        self.deliver(stdout, &sinks[0], piped)?;

        let name = &words[0];
        Ok(match (status, wrappers.expects_crash, wrappers.negations % 2 == 1) {
            (None, true, false) | (Some(_), true, true) | (Some(0), false, false) => None,
            (None, ..) => Some(format!("'{name}' was ended by a signal")),
            (Some(_), true, false) => Some(format!("'{name}' was expected to crash")),
            (Some(0), false, true) => Some(format!("'{name}' was expected to fail")),
            (Some(_), false, true) => None,
            (Some(status), false, false) => Some(format!("'{name}' ended with status {status}")),
        })
    }

    /// Runs the commands that change the shell itself.
    fn run_builtin(&mut self, words: &[String]) -> Result<bool, String> {
        match (words[0].as_str(), &words[1..]) {
            (":", _) => {}
            ("cd", [folder]) if self.working_dir.join(folder).is_dir() => self.working_dir.push(folder),
            ("cd", arguments) => return Err(format!("cd: '{}' is not a folder", arguments.join(" "))),
            ("export", arguments) => {
                let assignments = arguments.iter().filter_map(|argument| argument.split_once('='));
                self.exported.extend(assignments.map(|(name, value)| (name.to_owned(), Some(value.to_owned()))));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Gives where the output and the errors go.
    fn redirect(&self, redirections: &[Redirection], stdin: &mut Vec<u8>) -> Result<[Sink; 2], String> {
        let mut sinks = [Sink::Pipe, Sink::Log];
        let index = |stream: &Stream| usize::from(*stream == Stream::Errors);
        for redirection in redirections {
            match redirection {
                Redirection::Read(path) => {
                    let path = self.working_dir.join(self.expand(path));
                    *stdin = fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
                }
                Redirection::Write { stream, path, appends } => {
                    let path = self.working_dir.join(self.expand(path));
                    if !appends {
                        fs::write(&path, "").map_err(|error| cannot_write(&path, &error))?;
                    }
                    sinks[index(stream)] = Sink::File(path);
                }
                Redirection::Join { stream, to } => sinks[index(stream)] = sinks[index(to)].clone(),
            }
        }
        Ok(sinks)
    }

    fn deliver(&mut self, mut bytes: Vec<u8>, sink: &Sink, piped: &mut Vec<u8>) -> Result<(), String> {
        match sink {
            Sink::Pipe => piped.append(&mut bytes),
            Sink::Log => self.log.append(&mut bytes),
            Sink::File(path) => {
                let file = OpenOptions::new().create(true).append(true).open(path);
                file.and_then(|mut file| file.write_all(&bytes)).map_err(|error| cannot_write(path, &error))?;
            }
        }
        Ok(())
    }

    fn expand_word(&self, word: &Word) -> Vec<String> {
        if word.is_glob {
            let folder = PathBuf::from(glob::Pattern::escape(&self.working_dir.to_string_lossy()));
            let pattern = folder.join(self.expand_with(&word.text, glob::Pattern::escape));
            let matches = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
            let matches: Vec<String> = matches.map(|path| path.display().to_string()).collect();
            if !matches.is_empty() {
                return matches;
            }
        }
        vec![self.expand(&word.text)]
    }

    fn expand(&self, text: &str) -> String {
        self.expand_with(text, str::to_owned)
    }

    fn expand_with(&self, mut text: &str, quote: fn(&str) -> String) -> String {
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('%') {
            // `%/s` is `%s` with forward slashes.
            let name = after.strip_prefix('/').unwrap_or(after);
            let known = self.paths.iter().find_map(|(known, value)| Some((quote(value), name.strip_prefix(known)?)));
            let (value, rest) = known.unwrap_or_else(|| ("%".to_owned(), after));
            expanded += before;
            expanded += &value;
            text = rest;
        }
        expanded + text
    }
}

fn cannot_write(path: &Path, error: &std::io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

//! Parses the part of the shell's language that RUN lines use.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Default)]
pub(crate) struct Word {
    pub text: String,
    /// It has a `*` or `?` outside quotes.
    pub is_glob: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stream {
    Output,
    Errors,
}

pub(crate) enum Redirection {
    Read(String),
    Write { stream: Stream, path: String, appends: bool },
    Join { stream: Stream, to: Stream },
}

#[derive(Default)]
pub(crate) struct Command {
    /// Never empty.
    pub words: Vec<Word>,
    pub redirections: Vec<Redirection>,
}

/// When a pipeline runs, given the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guard {
    Always,
    AfterSuccess,
    AfterFailure,
}

pub(crate) struct Pipeline {
    pub guard: Guard,
    pub commands: Vec<Command>,
}

pub(crate) fn parse(line: &str) -> Result<Vec<Pipeline>, String> {
    let mut lexer = Lexer(line.chars().peekable());
    let mut pipelines = Vec::new();
    let mut guard = Guard::Always;
    while guard != Guard::Always || lexer.skip_blanks().is_some() {
        let mut commands = vec![lexer.command()?];
        let next_guard = loop {
            match lexer.0.next() {
                Some('|') if lexer.eat('|') => break Guard::AfterFailure,
                Some('|') => commands.push(lexer.command()?),
                Some('&') if lexer.eat('&') => break Guard::AfterSuccess,
                Some('&') => return Err("a RUN line cannot start a command in the background with '&'".into()),
                _ => break Guard::Always,
            }
        };
        pipelines.push(Pipeline { guard, commands });
        guard = next_guard;
    }
    Ok(pipelines)
}

struct Lexer<'a>(Peekable<Chars<'a>>);

impl Lexer<'_> {
    fn eat(&mut self, wanted: char) -> bool {
        self.0.next_if_eq(&wanted).is_some()
    }

    fn eat_all(&mut self, wanted: &str) -> bool {
        let is_there = self.0.clone().take(wanted.len()).eq(wanted.chars());
        is_there && wanted.chars().all(|character| self.eat(character))
    }

    fn skip_blanks(&mut self) -> Option<char> {
        while self.0.next_if(char::is_ascii_whitespace).is_some() {}
        self.0.peek().copied()
    }

    fn command(&mut self) -> Result<Command, String> {
        let mut command = Command::default();
        while let Some(next) = self.skip_blanks() {
            if self.eat('<') {
                command.redirections.push(Redirection::Read(self.word()?.text));
            } else if self.eat_all("2>") {
                self.redirect(Stream::Errors, &mut command)?;
            } else if self.eat_all("1>") || self.eat('>') {
                self.redirect(Stream::Output, &mut command)?;
            } else if self.eat_all("&>") {
                self.redirect(Stream::Output, &mut command)?;
                command.redirections.push(Redirection::Join { stream: Stream::Errors, to: Stream::Output });
            } else if "|&;".contains(next) {
                break;
            } else {
                command.words.push(self.word()?);
            }
        }
        if command.words.is_empty() { Err("a command is missing".into()) } else { Ok(command) }
    }

    fn redirect(&mut self, stream: Stream, command: &mut Command) -> Result<(), String> {
        let (appends, joins) = (self.eat('>'), self.eat('&'));
        let path = self.word()?.text;
        command.redirections.push(match (joins, path.as_str()) {
            (true, "1") | (_, "/dev/stdout") => Redirection::Join { stream, to: Stream::Output },
            (true, "2") | (_, "/dev/stderr") => Redirection::Join { stream, to: Stream::Errors },
            _ => Redirection::Write { stream, path, appends },
        });
        if joins && matches!(command.redirections.last(), Some(Redirection::Write { .. })) {
            command.redirections.push(Redirection::Join { stream: Stream::Errors, to: Stream::Output });
        }
        Ok(())
    }

    fn word(&mut self) -> Result<Word, String> {
        let is_plain = |character: &char| !character.is_ascii_whitespace() && !"|&;<>".contains(*character);
        self.skip_blanks().filter(is_plain).ok_or("a file name is missing after a redirection")?;
        let mut word = Word::default();
        while let Some(character) = self.0.next_if(is_plain) {
            match character {
                '\'' | '"' => self.quoted(character, &mut word.text)?,
                '\\' => word.text.extend(self.0.next()),
                _ => {
                    word.is_glob |= matches!(character, '*' | '?');
                    word.text.push(character);
                }
            }
        }
        Ok(word)
    }

    fn quoted(&mut self, quote: char, text: &mut String) -> Result<(), String> {
        loop {
            match self.0.next().ok_or_else(|| format!("the closing {quote} is missing"))? {
                character if character == quote => return Ok(()),
                '\\' if quote == '"' => text.push(self.0.next_if(|next| matches!(next, '"' | '\\')).unwrap_or('\\')),
                character => text.push(character),
            }
        }
    }
}

/// The program's name, without its folder, and its arguments. `rilm filecheck` is called `FileCheck`.
pub(crate) fn tool_of(words: &[String]) -> (&str, &[String]) {
    let name = words.first().and_then(|program| program.rsplit('/').next()).unwrap_or_default();
    match (name, words) {
        ("rilm", [_, command, arguments @ ..]) if command == "filecheck" => ("FileCheck", arguments),
        _ => (name, words.get(1..).unwrap_or_default()),
    }
}

/// The name of the option that `argument` is, without its dashes and its value.
pub(crate) fn option_name(argument: &str) -> Option<&str> {
    argument.strip_prefix('-')?.trim_start_matches('-').split('=').next()
}

/// What `not` and `env` in front of a program ask for.
#[derive(Default)]
pub(crate) struct Wrappers {
    pub negations: usize,
    pub expects_crash: bool,
    pub clears_environment: bool,
    /// `None` unsets the variable.
    pub variables: Vec<(String, Option<String>)>,
}

/// Takes `not` and `env` off the front of a command.
pub(crate) fn unwrap(mut words: &[String]) -> (Wrappers, &[String]) {
    let mut wrappers = Wrappers::default();
    let mut in_env = false;
    while let [word, rest @ ..] = words
        && let [next, after_next @ ..] = rest
    {
        words = match (word.as_str(), word.split_once('=')) {
            ("not", _) if next == "--crash" => {
                wrappers.expects_crash = true;
                after_next
            }
            ("not", _) => {
                wrappers.negations += 1;
                rest
            }
            ("env", _) => {
                in_env = true;
                rest
            }
            ("-i", _) if in_env => {
                wrappers.clears_environment = true;
                wrappers.variables.clear();
                rest
            }
            ("-u", _) if in_env => {
                wrappers.variables.push((next.clone(), None));
                after_next
            }
            (_, Some((name, value))) if !name.contains('/') => {
                wrappers.variables.push((name.to_owned(), Some(value.to_owned())));
                rest
            }
            _ => break,
        };
    }
    (wrappers, words)
}

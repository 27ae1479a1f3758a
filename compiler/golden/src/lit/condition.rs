//! The boolean expressions of `REQUIRES`, `UNSUPPORTED`, `XFAIL` and `%if`.

use crate::posix::{Flags, Regex};

const MAX_NESTING: usize = 1024;

/// Evaluates `expression`, in which a name is true if it is one of `features`.
pub(crate) fn holds(expression: &str, features: &[String]) -> Result<bool, String> {
    let mut parser = Parser { rest: expression, features };
    let value = parser.any(0)?;
    if parser.rest.is_empty() { Ok(value) } else { Err(parser.expected("'&&' or '||'")) }
}

struct Parser<'a> {
    rest: &'a str,
    features: &'a [String],
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} in a condition, but found '{}'", self.rest)
    }

    fn any(&mut self, depth: usize) -> Result<bool, String> {
        let mut value = self.all(depth)?;
        while self.eat("||") {
            value |= self.all(depth)?;
        }
        Ok(value)
    }

    fn all(&mut self, depth: usize) -> Result<bool, String> {
        let mut value = self.operand(depth)?;
        while self.eat("&&") {
            value &= self.operand(depth)?;
        }
        Ok(value)
    }

    fn operand(&mut self, depth: usize) -> Result<bool, String> {
        if depth == MAX_NESTING {
            return Err(format!("a condition is nested deeper than {MAX_NESTING} levels"));
        }
        if self.eat("!") {
            return Ok(!self.operand(depth + 1)?);
        }
        if self.eat("(") {
            let value = self.any(depth + 1)?;
            return if self.eat(")") { Ok(value) } else { Err(self.expected("')'")) };
        }
        let start = self.rest;
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-+=._".contains(c));
            match self.rest.strip_prefix("{{").and_then(|regex| regex.split_once("}}")) {
                Some((_, rest)) => self.rest = rest,
                None => break,
            }
        }
        match &start[..start.len() - self.rest.len()] {
            "" => Err(self.expected("a feature")),
            "true" => Ok(true),
            name => {
                let mut regex = Regex::new(Flags::default());
                regex.push_template(&["{{^}}", name, "{{$}}"].concat())?;
                Ok(self.features.iter().any(|feature| regex.is_match(feature)))
            }
        }
    }
}

//! Reads a format into a tree, the same way for ops, types and attributes.

use super::Result;
use crate::format::{Literal, Punct};

/// Deeper formats than this are refused.
const MAX_DEPTH: usize = 64;

pub(super) enum Node {
    Literal(Literal),
    Space,
    NoSpace,
    Newline,
    Variable(&'static str),
    Text(&'static str),
    /// `attr-dict`, `type(...)` and their like.
    Directive(&'static str, Vec<Node>),
    Custom(&'static str, Vec<Node>),
    Optional(Group),
    Clauses(Vec<Vec<Node>>),
}

pub(super) struct Group {
    pub then: Vec<Node>,
    pub otherwise: Vec<Node>,
    /// The anchor is among `otherwise`.
    pub inverted: bool,
    anchor: usize,
}

impl Group {
    pub(super) fn anchor(&self) -> &Node {
        &(if self.inverted { &self.otherwise } else { &self.then })[self.anchor]
    }
}

impl Node {
    fn is_white_space(&self) -> bool {
        matches!(self, Self::Space | Self::NoSpace | Self::Newline)
    }
}

pub(super) fn read(text: &'static str) -> Result<Vec<Node>> {
    let mut reader = Reader { rest: text, depth: 0 };
    let mut nodes = Vec::new();
    while !reader.rest.trim_start().is_empty() {
        nodes.push(reader.node()?);
    }
    Ok(nodes)
}

struct Reader {
    rest: &'static str,
    depth: usize,
}

impl Reader {
    fn eat(&mut self, token: char) -> bool {
        let after = self.rest.trim_start().strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn expect(&mut self, token: char) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.split_whitespace().next() {
            Some(found) => format!("expected {what} at '{found}'"),
            None => format!("expected {what} at its end"),
        }
    }

    fn word(&mut self, dashes: bool) -> Result<&'static str> {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || dashes && c == '-'));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        self.rest = rest;
        if word.is_empty() { Err(self.expected("a literal, variable or directive")) } else { Ok(word) }
    }

    fn until(&mut self, end: char) -> Result<&'static str> {
        let mut escaped = false;
        let at = self.rest.find(|c| !std::mem::replace(&mut escaped, c == '\\' && end == '"') && c == end);
        let (text, rest) = self.rest.split_at(at.ok_or_else(|| format!("expected a closing {end}"))?);
        self.rest = &rest[1..];
        Ok(text)
    }

    fn node(&mut self) -> Result<Node> {
        if self.depth == MAX_DEPTH {
            return Err(format!("it is nested deeper than {MAX_DEPTH} levels"));
        }
        self.depth += 1;
        let node = if self.eat('`') {
            literal(self.until('`')?)
        } else if self.eat('"') {
            self.until('"').map(Node::Text)
        } else if self.eat('$') {
            self.word(false).map(Node::Variable)
        } else if self.eat('(') {
            self.group().map(Node::Optional)
        } else {
            self.directive()
        };
        self.depth -= 1;
        node
    }

    fn directive(&mut self) -> Result<Node> {
        Ok(match self.word(true)? {
            "custom" => {
                self.expect('<')?;
                let name = self.word(false)?;
                self.expect('>')?;
                Node::Custom(name, self.arguments()?)
            }
            "oilist" => {
                self.expect('(')?;
                let (mut clauses, mut clause) = (Vec::new(), Vec::new());
                while !self.eat(')') {
                    if self.eat('|') {
                        clauses.push(std::mem::take(&mut clause));
                    }
                    clause.push(self.node()?);
                }
                clauses.push(clause);
                Node::Clauses(clauses)
            }
            name @ ("type" | "functional-type" | "qualified" | "ref" | "struct") => {
                Node::Directive(name, self.arguments()?)
            }
            name => Node::Directive(name, Vec::new()),
        })
    }

    fn arguments(&mut self) -> Result<Vec<Node>> {
        self.expect('(')?;
        let mut arguments = Vec::new();
        while !self.eat(')') {
            if !arguments.is_empty() {
                self.expect(',')?;
            }
            arguments.push(self.node()?);
        }
        Ok(arguments)
    }

    fn group(&mut self) -> Result<Group> {
        let (then, then_anchor) = self.branch()?;
        let (otherwise, other_anchor) = if self.eat(':') {
            self.expect('(')?;
            self.branch()?
        } else {
            (Vec::new(), None)
        };
        self.expect('?')?;
        if then.iter().all(Node::is_white_space) {
            return Err("an optional group has nothing to parse".to_owned());
        }
        let anchor = then_anchor.or(other_anchor).ok_or("an optional group has no anchor")?;
        Ok(Group { then, otherwise, inverted: then_anchor.is_none(), anchor })
    }

    fn branch(&mut self) -> Result<(Vec<Node>, Option<usize>)> {
        let (mut nodes, mut anchor) = (Vec::new(), None);
        while !self.eat(')') {
            nodes.push(self.node()?);
            if self.eat('^') {
                anchor = Some(nodes.len() - 1);
            }
        }
        Ok((nodes, anchor))
    }
}

fn literal(text: &'static str) -> Result<Node> {
    let is_keyword = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
    Ok(match text {
        "" => Node::NoSpace,
        " " => Node::Space,
        "\\n" | "\n" => Node::Newline,
        _ if is_keyword => Node::Literal(Literal::Keyword(text)),
        _ => match Punct::ALL.iter().find(|(_, spelling)| *spelling == text) {
            Some(&(punct, _)) => Node::Literal(Literal::Punct(punct)),
            None => return Err(format!("`{text}` is neither a keyword nor punctuation")),
        },
    })
}

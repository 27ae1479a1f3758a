//! POSIX extended regular expressions, as LLVM's test tools read them.
//!
//! The `regex` crate does not serve here: tests rely on leftmost-longest matches and on back-references, and a test
//! has thousands of patterns that are each used once. So a pattern is a flat list of nodes that is run as parsed.

mod byte_set;
mod parse;
mod search;

use byte_set::ByteSet;
pub(crate) use search::Found;

#[derive(Clone, Copy, Default)]
pub(crate) struct Flags {
    /// `.` and `[^x]` stop at a newline, and `^` and `$` match there.
    pub by_line: bool,
    /// The pattern is folded to lower case, to be searched in text that is folded too.
    pub lower_case: bool,
}

const UNBOUNDED: usize = usize::MAX;

#[derive(Clone)]
enum Node {
    Literal(Vec<u8>),
    /// A literal whose text is given to each search.
    Hole(usize),
    Run {
        set: ByteSet,
        min: usize,
        max: usize,
    },
    Start,
    End,
    WordStart,
    WordEnd,
    Choice(Vec<Vec<Node>>),
    Repeat {
        body: Vec<Node>,
        min: usize,
        max: usize,
    },
    Open(usize),
    Close(usize),
    BackReference(usize),
}

/// A regular expression, built from left to right.
#[derive(Clone, Default)]
pub(crate) struct Regex {
    nodes: Vec<Node>,
    flags: Flags,
    captures: usize,
}

impl Regex {
    pub(crate) fn new(flags: Flags) -> Self {
        Self { flags, ..Self::default() }
    }

    pub(crate) fn push_literal(&mut self, text: &[u8]) {
        push_literal(&mut self.nodes, text, self.flags);
    }

    /// Appends `source` as a group of its own. The error is `regerror`'s text.
    pub(crate) fn push_expression(&mut self, source: &[u8]) -> Result<(), &'static str> {
        parse::parse_into(source, self.flags, &mut self.nodes)
    }

    pub(crate) fn push_hole(&mut self, index: usize) {
        self.nodes.push(Node::Hole(index));
    }

    /// Starts a capture and returns its index.
    pub(crate) fn open_capture(&mut self) -> usize {
        self.nodes.push(Node::Open(self.captures));
        self.captures += 1;
        self.captures - 1
    }

    pub(crate) fn close_capture(&mut self, capture: usize) {
        self.nodes.push(Node::Close(capture));
    }

    pub(crate) fn push_back_reference(&mut self, capture: usize) {
        self.nodes.push(Node::BackReference(capture));
    }

    /// Appends `source`, in which only the parts between `{{` and `}}` are expressions.
    pub(crate) fn push_template(&mut self, mut source: &str) -> Result<(), String> {
        while let Some((literal, rest)) = source.split_once("{{") {
            let (expression, rest) = rest.split_once("}}").ok_or("found start of regex with no end '}}'")?;
            self.push_literal(literal.as_bytes());
            self.push_expression(expression.as_bytes()).map_err(|error| format!("invalid regex: {error}"))?;
            source = rest;
        }
        self.push_literal(source.as_bytes());
        Ok(())
    }

    /// Roughly what a match looks like: the fixed text, with one placeholder for each other piece.
    pub(crate) fn sketch(&self, holes: &[&[u8]]) -> Vec<u8> {
        let pieces = self.nodes.iter().flat_map(|node| match node {
            Node::Literal(literal) => &literal[..],
            Node::Hole(index) => holes[*index],
            Node::Run { .. } | Node::Choice(_) | Node::Repeat { .. } | Node::BackReference(_) => b"?",
            _ => b"",
        });
        pieces.copied().collect()
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.find(text.as_bytes(), &[]).is_some()
    }
}

fn push_literal(nodes: &mut Vec<Node>, text: &[u8], flags: Flags) {
    if text.is_empty() {
        return;
    }
    if !matches!(nodes.last(), Some(Node::Literal(_))) {
        // Most patterns are one literal and no more.
        nodes.reserve_exact(usize::from(nodes.is_empty()));
        nodes.push(Node::Literal(Vec::with_capacity(text.len())));
    }
    if let Some(Node::Literal(literal)) = nodes.last_mut() {
        literal.extend_from_slice(text);
        if flags.lower_case {
            literal.make_ascii_lowercase();
        }
    }
}

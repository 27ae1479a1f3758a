//! Reads an extended regular expression into nodes.

use super::{ByteSet, Flags, Node, UNBOUNDED, push_literal};

type Result<T> = std::result::Result<T, &'static str>;

const MAX_COUNT: usize = 255;
const MAX_NESTING: usize = 256;
const BAD_COUNT: &str = "invalid repetition count(s)";
const BAD_OPERAND: &str = "repetition-operator operand invalid";
const BAD_RANGE: &str = "invalid character range";
const UNBALANCED_BRACKETS: &str = "brackets ([ ]) not balanced";
const UNBALANCED_PARENTHESES: &str = "parentheses not balanced";

pub(super) fn parse_into(source: &[u8], flags: Flags, nodes: &mut Vec<Node>) -> Result<()> {
    Parser { rest: source, flags, depth: 0 }.alternatives(nodes)
}

struct Parser<'a> {
    rest: &'a [u8],
    flags: Flags,
    depth: usize,
}

impl Parser<'_> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn next_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn alternatives(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        let mut branches = Vec::new();
        loop {
            let mut branch = Vec::new();
            let length_before = self.rest.len();
            while self.rest.first().is_some_and(|&byte| byte != b'|' && (byte != b')' || self.depth == 0)) {
                self.repeated_atom(&mut branch)?;
            }
            if self.rest.len() == length_before {
                return Err("empty (sub)expression");
            }
            let more = self.eat("|");
            if !more && branches.is_empty() {
                nodes.append(&mut branch);
                return Ok(());
            }
            branches.push(branch);
            if !more {
                nodes.push(Node::Choice(branches));
                return Ok(());
            }
        }
    }

    fn at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn repeated_atom(&mut self, nodes: &mut Vec<Node>) -> Result<()> {
        if self.at_repetition() {
            return Err(BAD_OPERAND);
        }
        let atom = self.atom()?;
        if !self.at_repetition() {
            match atom {
                Atom::Byte(byte) => push_literal(nodes, &[byte], self.flags),
                Atom::Set(set) => nodes.push(Node::Run { set, min: 1, max: 1 }),
                Atom::Anchor(anchor) => nodes.push(anchor),
                Atom::Group(mut body) => nodes.append(&mut body),
            }
            return Ok(());
        }
        let (min, max) = self.repetition()?;
        nodes.push(match atom {
            Atom::Byte(byte) => {
                let mut set = ByteSet::default();
                set.insert(byte);
                Node::Run { set: self.folded(set), min, max }
            }
            Atom::Set(set) => Node::Run { set, min, max },
            Atom::Anchor(Node::Start) => return Err(BAD_OPERAND),
            Atom::Anchor(anchor) => Node::Repeat { body: vec![anchor], min, max },
            Atom::Group(body) => Node::Repeat { body, min, max },
        });
        Ok(())
    }

    fn atom(&mut self) -> Result<Atom> {
        Ok(match self.next_byte().ok_or("empty (sub)expression")? {
            b'(' => Atom::Group(self.group()?),
            b')' => return Err(UNBALANCED_PARENTHESES),
            b'^' => Atom::Anchor(Node::Start),
            b'$' => Atom::Anchor(Node::End),
            b'.' => Atom::Set(self.any_byte()),
            b'[' if self.eat("[:<:]]") => Atom::Anchor(Node::WordStart),
            b'[' if self.eat("[:>:]]") => Atom::Anchor(Node::WordEnd),
            b'[' => Atom::Set(self.bracket()?),
            b'\\' => match self.next_byte().ok_or("trailing backslash (\\)")? {
                b'1'..=b'9' => return Err("invalid backreference number"),
                byte => Atom::Byte(byte),
            },
            byte => Atom::Byte(byte),
        })
    }

    fn group(&mut self) -> Result<Vec<Node>> {
        if self.depth == MAX_NESTING {
            return Err("parentheses nested deeper than 256 levels");
        }
        let mut body = Vec::new();
        if self.rest.first().is_some_and(|&byte| byte != b')') {
            self.depth += 1;
            self.alternatives(&mut body)?;
            self.depth -= 1;
        }
        if self.eat(")") { Ok(body) } else { Err(UNBALANCED_PARENTHESES) }
    }

    fn repetition(&mut self) -> Result<(usize, usize)> {
        match self.next_byte() {
            Some(b'*') => return Ok((0, UNBOUNDED)),
            Some(b'+') => return Ok((1, UNBOUNDED)),
            Some(b'?') => return Ok((0, 1)),
            _ => {}
        }
        let min = self.count()?.ok_or(BAD_COUNT)?;
        let max = if self.eat(",") { self.count()?.unwrap_or(UNBOUNDED) } else { min };
        match self.eat("}") {
            true if min <= max => Ok((min, max)),
            false if !self.rest.contains(&b'}') => Err("braces not balanced"),
            _ => Err(BAD_COUNT),
        }
    }

    fn count(&mut self) -> Result<Option<usize>> {
        let mut count = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            self.rest = rest;
            count = Some(count.unwrap_or(0) * 10 + usize::from(digit - b'0'));
            if count > Some(MAX_COUNT) {
                return Err(BAD_COUNT);
            }
        }
        Ok(count)
    }

    fn bracket(&mut self) -> Result<ByteSet> {
        let negated = self.eat("^");
        let mut set = ByteSet::default();
        if let [first @ (b']' | b'-'), rest @ ..] = self.rest {
            set.insert(*first);
            self.rest = rest;
        }
        while !self.eat("]") {
            if self.eat("-]") {
                set.insert(b'-');
                break;
            }
            self.bracket_term(&mut set)?;
        }
        let set = self.folded(set);
        Ok(if negated { self.any_byte().without(set) } else { set })
    }

    fn bracket_term(&mut self, set: &mut ByteSet) -> Result<()> {
        if self.eat("[:") {
            let length = self.rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
            let (name, rest) = self.rest.split_at(length);
            self.rest = rest;
            let class = named_class(name).filter(|_| self.eat(":]")).ok_or("invalid character class")?;
            set.extend((0..128).filter(class));
            return Ok(());
        }
        if self.rest.starts_with(b"-") {
            return Err(BAD_RANGE);
        }
        let low = self.bracket_symbol()?;
        let is_range = !self.rest.starts_with(b"-]") && self.eat("-");
        let high = if is_range { self.bracket_symbol()? } else { low };
        if low > high {
            return Err(BAD_RANGE);
        }
        set.extend(low..=high);
        Ok(())
    }

    fn bracket_symbol(&mut self) -> Result<u8> {
        match self.rest {
            [b'[', open @ (b'.' | b'='), byte, close, b']', rest @ ..] if open == close => {
                self.rest = rest;
                Ok(*byte)
            }
            [b'[', b'.' | b'=', ..] => Err("invalid collating element"),
            _ => self.next_byte().ok_or(UNBALANCED_BRACKETS),
        }
    }

    fn any_byte(&self) -> ByteSet {
        if self.flags.by_line { ByteSet::ALL_BUT_NEWLINE } else { ByteSet::ALL }
    }

    fn folded(&self, set: ByteSet) -> ByteSet {
        let mut folded = set;
        if self.flags.lower_case {
            folded.extend((b'a'..=b'z').filter(|letter| set.contains(letter.to_ascii_uppercase())));
        }
        folded
    }
}

enum Atom {
    Byte(u8),
    Set(ByteSet),
    Anchor(Node),
    Group(Vec<Node>),
}

fn named_class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| matches!(byte, b' ' | b'\t'),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}

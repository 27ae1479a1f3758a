//! A parser for the C++ expressions that TableGen predicates are made of.

/// Deeper expressions than this are not understood.
const MAX_DEPTH: usize = 400;

/// Binary operators, loosest first.
const PRECEDENCE: [&[&str]; 8] =
    [&["||"], &["&&"], &["|"], &["&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr<'a> {
    Int(i64),
    Text(&'a str),
    /// `$name`, without its sigil.
    Placeholder(&'a str),
    Name(Name<'a>),
    Member(Box<Expr<'a>>, Name<'a>),
    Call(Box<Expr<'a>>, Vec<Expr<'a>>),
    Index(Box<Expr<'a>>, Box<Expr<'a>>),
    List(Vec<Expr<'a>>),
    Unary(char, Box<Expr<'a>>),
    Binary(&'static str, Box<Expr<'a>>, Box<Expr<'a>>),
    Conditional(Box<[Expr<'a>; 3]>),
    Lambda(Vec<&'a str>, Box<Expr<'a>>),
    /// A local variable, its value, and the rest of the block.
    Let(&'a str, Box<Expr<'a>>, Box<Expr<'a>>),
}

/// A qualified name with its template arguments.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Name<'a> {
    pub path: &'a str,
    pub templates: Vec<&'a str>,
}

/// Returns `None` for anything beyond expressions and lambdas of declarations, `if` and `return`.
pub(super) fn expression(text: &str) -> Option<Expr<'_>> {
    let mut parser = Parser { rest: text, depth: 0 };
    let expr = parser.expression()?;
    parser.skip_blanks();
    parser.rest.is_empty().then_some(expr)
}

/// The value of the method `name()` if `declarations` defines it inline.
pub(super) fn method_body<'a>(declarations: &'a str, name: &str) -> Option<Expr<'a>> {
    declarations.match_indices(name).filter(|(at, _)| !declarations[..*at].ends_with(is_word)).find_map(|(at, _)| {
        let mut parser = Parser { rest: &declarations[at + name.len()..], depth: 0 };
        parser.expect("(")?;
        parser.expect(")")?;
        parser.eat_word("const");
        parser.expect("{")?;
        parser.block()
    })
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[derive(Clone)]
struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, after)| after);
        }
    }

    fn at(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.starts_with(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.rest = &self.rest[token.len()..];
        }
        found
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.at(word) && !self.rest[word.len()..].starts_with(is_word) && self.eat(word)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let parsed = (self.depth < MAX_DEPTH).then(|| parse(self))?;
        self.depth -= 1;
        parsed
    }

    fn expression(&mut self) -> Option<Expr<'a>> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let yes = self.nested(Self::expression)?;
        self.expect(":")?;
        Some(Expr::Conditional(Box::new([condition, yes, self.nested(Self::expression)?])))
    }

    fn operator(&mut self) -> Option<(usize, &'static str)> {
        self.skip_blanks();
        let levels = PRECEDENCE.iter().enumerate();
        levels.flat_map(|(level, all)| all.iter().map(move |op| (level, *op))).find(|(_, op)| self.rest.starts_with(op))
    }

    fn binary(&mut self, loosest: usize) -> Option<Expr<'a>> {
        let mut left = self.nested(Self::unary)?;
        while let Some((level, operator)) = self.operator().filter(|(level, _)| *level >= loosest) {
            self.eat(operator);
            left = Expr::Binary(operator, left.into(), self.binary(level + 1)?.into());
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Expr<'a>> {
        self.skip_blanks();
        if let Some(operator @ ('!' | '-' | '~' | '*')) = self.rest.chars().next() {
            self.rest = &self.rest[1..];
            return Some(Expr::Unary(operator, self.nested(Self::unary)?.into()));
        }
        let mut expr = self.primary()?;
        loop {
            expr = if self.eat(".") || self.eat("->") {
                self.eat_word("template");
                Expr::Member(expr.into(), self.name()?)
            } else if self.eat("(") {
                Expr::Call(expr.into(), self.list(")")?)
            } else if matches!(expr, Expr::Name(_)) && self.eat("{") {
                Expr::Call(expr.into(), vec![Expr::List(self.list("}")?)])
            } else if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                Expr::Index(expr.into(), index.into())
            } else {
                return Some(expr);
            };
        }
    }

    fn list(&mut self, close: &str) -> Option<Vec<Expr<'a>>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.expression()?);
            (self.eat(",") || self.at(close)).then_some(())?;
        }
        Some(items)
    }

    fn primary(&mut self) -> Option<Expr<'a>> {
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")").map(|()| inner)
        } else if self.eat("{") {
            self.list("}").map(Expr::List)
        } else if self.eat("[") {
            self.lambda()
        } else if self.eat("$") {
            Some(Expr::Placeholder(self.take_while(is_word)))
        } else if self.eat("\"") {
            let text = self.take_while(|c| c != '"' && c != '\\');
            self.expect("\"").map(|()| Expr::Text(text))
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let digits = self.take_while(is_word).trim_end_matches(['u', 'U', 'l', 'L']);
            let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |hex| (hex, 16));
            i64::from_str_radix(digits, radix).ok().map(Expr::Int)
        } else {
            self.name().map(Expr::Name)
        }
    }

    fn name(&mut self) -> Option<Name<'a>> {
        self.skip_blanks();
        let start = self.rest;
        self.take_while(is_word);
        while self.rest.starts_with("::") {
            self.rest = &self.rest[2..];
            self.take_while(is_word);
        }
        let path = &start[..start.len() - self.rest.len()];
        path.ends_with(is_word).then(|| Name { path, templates: self.templates() })
    }

    /// Takes `<A, B<C>>`, but leaves the `<` of a comparison.
    fn templates(&mut self) -> Vec<&'a str> {
        let Some(text) = self.rest.strip_prefix('<') else { return Vec::new() };
        let mut open = 0;
        for (at, c) in text.char_indices() {
            match c {
                '<' => open += 1,
                '>' if open > 0 => open -= 1,
                '>' => {
                    self.rest = &text[at + 1..];
                    return text[..at].split(',').map(str::trim).collect();
                }
                _ if is_word(c) || c.is_whitespace() || matches!(c, ':' | ',' | '*') => {}
                _ => break,
            }
        }
        Vec::new()
    }

    fn lambda(&mut self) -> Option<Expr<'a>> {
        self.take_while(|c| c != ']');
        self.expect("]")?;
        let mut parameters = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                parameters.push(self.declarator()?.1);
                self.eat(",");
            }
        }
        if self.eat("->") {
            self.name()?;
        }
        self.expect("{")?;
        Some(Expr::Lambda(parameters, self.block()?.into()))
    }

    /// `const Type &name`
    fn declarator(&mut self) -> Option<(Name<'a>, &'a str)> {
        while ["static", "const", "constexpr"].iter().any(|word| self.eat_word(word)) {}
        let ty = self.name()?;
        while self.eat("&") || self.eat("*") {}
        Some((ty, self.name()?.path))
    }

    /// The statements up to the closing brace, as the value that they return.
    fn block(&mut self) -> Option<Expr<'a>> {
        let value = self.statements()?;
        self.expect("}").map(|()| value)
    }

    fn statements(&mut self) -> Option<Expr<'a>> {
        while self.eat(";") {}
        if self.eat_word("return") {
            let value = self.expression()?;
            self.expect(";").map(|()| value)
        } else if self.eat("{") {
            self.nested(Self::block)
        } else if self.eat_word("if") {
            self.expect("(")?;
            let condition = self.expression()?;
            self.expect(")")?;
            let yes = self.nested(Self::statements)?;
            self.eat_word("else");
            Some(Expr::Conditional(Box::new([condition, yes, self.nested(Self::statements)?])))
        } else {
            let (ty, name) = self.declarator()?;
            self.eat("[]");
            let value = if self.eat("(") {
                Expr::Call(Expr::Name(ty).into(), self.list(")")?)
            } else {
                self.expect("=")?;
                self.expression()?
            };
            self.expect(";")?;
            Some(Expr::Let(name, value.into(), self.nested(Self::statements)?.into()))
        }
    }
}

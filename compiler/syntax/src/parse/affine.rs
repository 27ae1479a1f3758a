//! Affine expressions, maps and sets.

use rilm_ir::limits::MAX_NESTING;
use rilm_ir::{AffineExpr, AffineMap, AffineOp, IntegerSet, Result, Span};
use rustc_hash::FxHashMap;

use super::numbers::magnitude;
use super::{Delimiter, Operand, Parser};
use crate::TokenKind;

/// What the names in an expression stand for.
#[derive(Default)]
struct Scope<'s> {
    names: FxHashMap<&'s str, AffineExpr>,
    /// The dimensions and the symbols, where they are written as SSA values.
    operands: Option<(Vec<Operand>, Vec<Operand>)>,
}

/// An expression, and an upper bound on its depth.
type Measured = (AffineExpr, u32);

impl<'s> Parser<'s> {
    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let start = self.span();
        self.affine_map_or_set()?.map_err(|_| self.plain_error_at(start, "expected AffineMap, but got IntegerSet"))
    }

    /// `(d0) : (d0 >= 0)`.
    pub fn integer_set(&mut self) -> Result<IntegerSet> {
        let start = self.span();
        self.affine_map_or_set()?
            .err()
            .ok_or_else(|| self.plain_error_at(start, "expected IntegerSet, but got AffineMap"))
    }

    /// An expression over these names.
    pub fn affine_expr(&mut self, names: &[(&'s str, AffineExpr)]) -> Result<AffineExpr> {
        Ok(self.affine_sum(&mut Scope { names: names.iter().cloned().collect(), operands: None })?.0)
    }

    /// `[%i + 1, symbol(%n)]`: the map, and its dimensions followed by its symbols.
    pub fn affine_map_of_operands(&mut self, delimiter: Delimiter) -> Result<(AffineMap, Vec<Operand>)> {
        let mut scope = Scope { operands: Some(Default::default()), ..Scope::default() };
        let mut results = Vec::new();
        self.each_in_list(delimiter, " in affine map", |p| {
            p.affine_sum(&mut scope).map(|(expr, _)| results.push(expr))
        })?;
        let (dims, symbols) = scope.operands.unwrap_or_default();
        Ok((AffineMap::new(dims.len(), symbols.len(), results), [dims, symbols].concat()))
    }

    /// One expression over SSA values, with its dimensions and its symbols.
    pub fn affine_expr_of_operands(&mut self) -> Result<(AffineExpr, Vec<Operand>, Vec<Operand>)> {
        let mut scope = Scope { operands: Some(Default::default()), ..Scope::default() };
        let (expr, _) = self.affine_sum(&mut scope)?;
        let (dims, symbols) = scope.operands.unwrap_or_default();
        Ok((expr, dims, symbols))
    }

    fn affine_map_or_set(&mut self) -> Result<std::result::Result<AffineMap, IntegerSet>> {
        let mut scope = Scope::default();
        let dims =
            self.affine_names(&mut scope, Delimiter::Paren, " in dimensional identifier list", AffineExpr::Dim)?;
        let symbols =
            self.affine_names(&mut scope, Delimiter::OptionalSquare, " in symbol list", AffineExpr::Symbol)?;
        if self.eat(TokenKind::Arrow) {
            let mut results = Vec::new();
            self.each_in_list(Delimiter::Paren, " in affine map range", |p| {
                p.affine_sum(&mut scope).map(|(e, _)| results.push(e))
            })?;
            return Ok(Ok(AffineMap { dims, symbols, results }));
        }
        self.expect_or(TokenKind::Colon, "expected '->' or ':'")?;
        let mut constraints = Vec::new();
        self.each_in_list(Delimiter::Paren, " in integer set constraint list", |p| {
            p.affine_constraint(&mut scope).map(|constraint| constraints.push(constraint))
        })?;
        if constraints.is_empty() {
            constraints.push((AffineExpr::Const(0), true));
        }
        Ok(Err(IntegerSet { dims, symbols, constraints }))
    }

    fn affine_names(
        &mut self,
        scope: &mut Scope<'s>,
        delimiter: Delimiter,
        context: &str,
        make: fn(usize) -> AffineExpr,
    ) -> Result<usize> {
        let before = scope.names.len();
        self.each_in_list(delimiter, context, |p| {
            let name = p.token.text();
            if !p.at(TokenKind::Word) {
                return Err(p.wrong_token("expected bare identifier"));
            } else if scope.names.insert(name, make(scope.names.len() - before)).is_some() {
                return Err(p.plain_error(format!("redefinition of identifier '{name}'")));
            }
            p.bump();
            Ok(())
        })?;
        Ok(scope.names.len() - before)
    }

    fn affine_constraint(&mut self, scope: &mut Scope<'s>) -> Result<(AffineExpr, bool)> {
        let (lhs, _) = self.affine_sum(scope)?;
        let relation = self.token.kind;
        if !(matches!(relation, TokenKind::Greater | TokenKind::Less | TokenKind::Equal)
            && self.eat(relation)
            && self.eat(TokenKind::Equal))
        {
            return Err(self.plain_error("expected '== affine-expr' or '>= affine-expr' at end of affine constraint"));
        }
        let (rhs, _) = self.affine_sum(scope)?;
        Ok((if relation == TokenKind::Less { rhs - lhs } else { lhs - rhs }, relation == TokenKind::Equal))
    }

    fn affine_sum(&mut self, scope: &mut Scope<'s>) -> Result<Measured> {
        let mut sum = self.affine_product(scope, false)?;
        while matches!(self.token.kind, TokenKind::Plus | TokenKind::Minus) {
            let sign = self.bump();
            let (term, depth) = self.affine_product(scope, true)?;
            let term = if sign.kind == TokenKind::Minus { -term } else { term };
            sum = self.affine_binary(AffineOp::Add, sign.span(), sum, (term, depth + 1))?;
        }
        Ok(sum)
    }

    fn affine_product(&mut self, scope: &mut Scope<'s>, has_left: bool) -> Result<Measured> {
        let mut product = self.affine_operand(scope, has_left)?;
        while let Some(op) = self.tight_operator() {
            let span = self.bump().span();
            let factor = self.affine_operand(scope, true)?;
            product = self.affine_binary(op, span, product, factor)?;
        }
        Ok(product)
    }

    fn tight_operator(&self) -> Option<AffineOp> {
        match self.token.bytes {
            b"*" => Some(AffineOp::Mul),
            b"floordiv" => Some(AffineOp::FloorDiv),
            b"ceildiv" => Some(AffineOp::CeilDiv),
            b"mod" => Some(AffineOp::Mod),
            _ => None,
        }
    }

    fn affine_binary(&mut self, op: AffineOp, span: Span, lhs: Measured, rhs: Measured) -> Result<Measured> {
        let at_fault = match op {
            AffineOp::Add => None,
            _ if rhs.0.is_symbolic() => None,
            AffineOp::Mul => (!lhs.0.is_symbolic()).then_some("at least one of the multiply operands"),
            AffineOp::FloorDiv => Some("right operand of floordiv"),
            AffineOp::CeilDiv => Some("right operand of ceildiv"),
            AffineOp::Mod => Some("right operand of mod"),
        };
        if let Some(operand) = at_fault {
            return Err(self.plain_error_at(
                span,
                format!("non-affine expression: {operand} has to be either a constant or symbolic"),
            ));
        }
        let depth = lhs.1.max(rhs.1) + 1;
        if depth > MAX_NESTING {
            self.reach_depth(depth)?;
        }
        Ok((AffineExpr::binary(op, lhs.0, rhs.0), depth))
    }

    fn affine_operand(&mut self, scope: &mut Scope<'s>, has_left: bool) -> Result<Measured> {
        let token = self.token;
        let leaf = match token.kind {
            TokenKind::Percent => self.affine_value(scope, false)?,
            TokenKind::Word if scope.operands.is_some() && self.eat_keyword("symbol") => {
                self.expect_in(TokenKind::LParen, " at start of SSA symbol")?;
                let symbol = self.affine_value(scope, true)?;
                self.expect_in(TokenKind::RParen, " at end of SSA symbol").map(|()| symbol)?
            }
            TokenKind::Word => {
                let found = scope.names.get(token.text()).cloned();
                let expr = found.ok_or_else(|| self.wrong_token("use of undeclared identifier"))?;
                self.bump();
                expr
            }
            TokenKind::Integer => {
                let value = magnitude(token).ok_or_else(|| self.plain_error("constant too large for index"))?;
                self.bump();
                AffineExpr::Const(value)
            }
            TokenKind::LParen => {
                self.bump();
                if self.at(TokenKind::RParen) {
                    return Err(self.plain_error("no expression inside parentheses"));
                }
                let inner = self.nested(|p| p.affine_sum(scope))?;
                return self.expect(TokenKind::RParen).map(|()| inner);
            }
            TokenKind::Minus => {
                self.bump();
                return match self.nested(|p| p.affine_operand(scope, has_left)) {
                    Ok((operand, depth)) => Ok((-operand, depth + 1)),
                    Err(error) if error.code == rilm_ir::Code::Limit => Err(error),
                    Err(error) => Err(self.followed_by(error, self.plain_error("missing operand of negation"))),
                };
            }
            _ if has_left => return Err(self.plain_error("missing right operand of binary operator")),
            TokenKind::Plus | TokenKind::Star => {
                return Err(self.plain_error("missing left operand of binary operator"));
            }
            _ => return Err(self.plain_error("expected affine expression")),
        };
        Ok((leaf, 1))
    }

    fn affine_value(&mut self, scope: &mut Scope<'s>, is_symbol: bool) -> Result<AffineExpr> {
        let Some((dims, symbols)) = &mut scope.operands else {
            return Err(self.wrong_token("unexpected ssa identifier"));
        };
        if !self.at(TokenKind::Percent) {
            return Err(self.wrong_token("expected ssa identifier"));
        }
        let operand = self.operand()?;
        let position = |list: &[Operand]| list.iter().position(|other| other.is_same_value(operand));
        if let Some(known) = position(dims).map(AffineExpr::Dim).or_else(|| position(symbols).map(AffineExpr::Symbol)) {
            return Ok(known);
        }
        let (list, make): (_, fn(usize) -> AffineExpr) =
            if is_symbol { (symbols, AffineExpr::Symbol) } else { (dims, AffineExpr::Dim) };
        list.push(operand);
        Ok(make(list.len() - 1))
    }
}

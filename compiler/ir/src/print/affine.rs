//! Printing affine expressions, maps and sets.

use super::{AttrPrinter, Print};
use crate::{AffineExpr, AffineMap, AffineOp, IntegerSet};

/// Prints a dimension or a symbol.
type Leaf<'a, P> = &'a mut dyn FnMut(&mut P, &AffineExpr);

impl AttrPrinter {
    pub fn affine_expr(&mut self, expr: &AffineExpr) {
        expr.print(self, &mut |p, leaf| match leaf {
            AffineExpr::Symbol(position) => write!(p, "s{position}"),
            _ => write!(p, "d{}", leaf.as_dim().unwrap_or(0)),
        });
    }

    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self, map: &AffineMap) {
        self.affine_inputs(map.dims, map.symbols);
        self.delimited(" -> (", &map.results, ")", AttrPrinter::affine_expr);
    }

    pub fn integer_set(&mut self, set: &IntegerSet) {
        self.affine_inputs(set.dims, set.symbols);
        self.delimited(" : (", &set.constraints, ")", |p, (expr, is_equality)| {
            p.affine_expr(expr);
            p.str(if *is_equality { " == 0" } else { " >= 0" });
        });
    }

    fn affine_inputs(&mut self, dims: usize, symbols: usize) {
        self.delimited("(", 0..dims, ")", |p, dim| write!(p, "d{dim}"));
        if symbols > 0 {
            self.delimited("[", 0..symbols, "]", |p, symbol| write!(p, "s{symbol}"));
        }
    }
}

impl AffineExpr {
    /// Prints the expression, and leaves its dimensions and symbols to `leaf`.
    pub fn print<P: Print>(&self, p: &mut P, leaf: Leaf<'_, P>) {
        let (op, lhs, rhs) = match self {
            AffineExpr::Const(value) => return p.attr_printer().int(*value),
            AffineExpr::Binary(op, sides) => (*op, &sides.0, &sides.1),
            _ => return leaf(p, self),
        };
        let spelling = match op {
            AffineOp::Add => return print_sum(lhs, rhs, p, leaf),
            AffineOp::Mul if rhs.as_const() == Some(-1) => {
                p.attr_printer().str("-");
                return lhs.print_tight(p, leaf);
            }
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        p.separated(spelling, [lhs, rhs], |p, side| side.print_tight(p, leaf));
    }

    fn print_tight<P: Print>(&self, p: &mut P, leaf: Leaf<'_, P>) {
        let (open, close) = if matches!(self, AffineExpr::Binary(..)) { ("(", ")") } else { ("", "") };
        p.delimited(open, [self], close, |p, expr| expr.print(p, leaf));
    }
}

/// A negative term is printed as a subtraction.
fn print_sum<P: Print>(lhs: &AffineExpr, rhs: &AffineExpr, p: &mut P, leaf: Leaf<'_, P>) {
    lhs.print(p, leaf);
    match (rhs.with_const(AffineOp::Mul), rhs.as_const()) {
        (Some((term, factor @ ..0)), _) => {
            p.attr_printer().str(" - ");
            if factor == -1 && term.sides(AffineOp::Add).is_none() {
                term.print(p, leaf)
            } else {
                term.print_tight(p, leaf)
            }
            if factor != -1 {
                write!(p.attr_printer(), " * {}", factor.unsigned_abs());
            }
        }
        (_, Some(value @ ..0)) => write!(p.attr_printer(), " - {}", value.unsigned_abs()),
        _ => {
            p.attr_printer().str(" + ");
            rhs.print(p, leaf);
        }
    }
}

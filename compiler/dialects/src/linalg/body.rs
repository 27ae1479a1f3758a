//! Builds the regions that the custom syntax of named ops leaves out.

use std::cmp::Ordering;

use rilm_ir::{Attr, Builder, Type, ValueId};

use super::named::Body;

/// A value, or why the operands' types do not allow it.
type Built = Result<ValueId, String>;

/// Computes with the ops of arith, math and complex that suit the types at hand.
pub(super) struct Scalars<'a, 'm> {
    pub builder: &'a mut Builder<'m>,
    /// Whether casts take integers to be unsigned.
    pub unsigned: bool,
    /// The types of the first cast that was called for but does not exist.
    pub missing_cast: &'a mut Option<(Type, Type)>,
}

impl Scalars<'_, '_> {
    /// What the region yields. There is an argument for each input, and then one for the output.
    pub(super) fn body(&mut self, body: Body, args: &[ValueId]) -> Built {
        let out = args[body.inputs()];
        let ty = self.builder.ty(out);
        match body {
            Body::Fill => Ok(args[0]),
            Body::Copy => Ok(self.cast(args[0], ty)),
            Body::Apply(function, 1) => self.unary(function, args[0]),
            Body::Apply(function, 2) => self.binary(function, args[0], args[1]),
            Body::Apply(..) => Ok(self.like("arith.select", &args[..3], args[1])),
            Body::Pool(function) => {
                self.unsigned = function.ends_with("_unsigned");
                let element = self.cast(args[0], ty);
                self.binary(function, out, element)
            }
            Body::Product | Body::QuantizedProduct => {
                let zero_points = &args[2..body.inputs()];
                let a = self.factor(args[0], zero_points.first(), ty)?;
                let b = self.factor(args[1], zero_points.last(), ty)?;
                let product = self.binary("mul", a, b)?;
                self.binary("add", out, product)
            }
            Body::Random => self.random(args[0], args[1], args[2]).map(|number| self.cast(number, ty)),
        }
    }

    fn factor(&mut self, value: ValueId, zero_point: Option<&ValueId>, ty: Type) -> Built {
        let value = self.cast(value, ty);
        let Some(&zero_point) = zero_point else { return Ok(value) };
        let zero_point = self.cast(zero_point, ty);
        self.binary("sub", value, zero_point)
    }

    /// Two steps of a linear congruential generator, one for each index, scaled to lie from `min` to `max`.
    fn random(&mut self, min: ValueId, max: ValueId, seed: ValueId) -> Built {
        let offset = self.constant(Attr::i64(i32::MAX.into()), Type::f64());
        let [column, row] = [1, 0].map(|dim| {
            let index = self.builder.op("linalg.index").attr("dim", Attr::i64(dim)).value(Type::index());
            self.cast(index, Type::i32())
        });
        let mut state = seed;
        for index in [row, column] {
            state = self.binary("add", index, state)?;
            for (function, number) in [("mul", 1_103_515_245), ("add", 12_345)] {
                let number = self.constant(Attr::i64(number), Type::i32());
                state = self.binary(function, state, number)?;
            }
        }
        let state = self.cast(state, Type::f64());
        let positive = self.binary("add", offset, state)?;
        let range = self.binary("sub", max, min)?;
        let unit = self.constant(Attr::float(2.328_306_4e-10, Type::f64()), Type::f64());
        let scale = self.binary("mul", range, unit)?;
        let scaled = self.binary("mul", positive, scale)?;
        self.binary("add", scaled, min)
    }

    fn constant(&mut self, number: Attr, ty: Type) -> ValueId {
        let own = number.ty().unwrap_or(ty);
        let value = self.builder.op("arith.constant").attr("value", number).value(own);
        self.cast(value, ty)
    }

    /// An op whose result has the type of `model`.
    fn like(&mut self, name: &str, operands: &[ValueId], model: ValueId) -> ValueId {
        let ty = self.builder.ty(model);
        self.builder.value(name, operands, ty)
    }

    /// Leaves the value as it is where no cast exists; the verifier then reports the mismatch.
    fn cast(&mut self, value: ValueId, to: Type) -> ValueId {
        let from = self.builder.ty(value);
        if let Some(part) = to.complex_part().filter(|part| from != to && part.is_float()) {
            let parts = match from.complex_part() {
                Some(old) if old.is_float() => ["complex.re", "complex.im"]
                    .map(|name| self.builder.value(name, &[value], old))
                    .map(|old| self.cast(old, part)),
                None if from.is_int_or_float() => [self.cast(value, part), self.constant(Attr::float(0.0, part), part)],
                _ => return value,
            };
            return self.builder.value("complex.create", &parts, to);
        }
        let by_sign = |signed, unsigned| if self.unsigned { unsigned } else { signed };
        let name = match (from.is_int(), to.is_int(), from.width().cmp(&to.width())) {
            (_, true, _) if from.is_index() => "arith.index_cast",
            _ if from == to => return value,
            _ if !from.is_int_or_float() || !to.is_int_or_float() => {
                self.missing_cast.get_or_insert((from, to));
                return value;
            }
            (true, false, _) => by_sign("arith.sitofp", "arith.uitofp"),
            (false, true, _) => by_sign("arith.fptosi", "arith.fptoui"),
            (_, _, Ordering::Equal) => return value,
            (true, _, Ordering::Less) => by_sign("arith.extsi", "arith.extui"),
            (true, _, Ordering::Greater) => "arith.trunci",
            (false, _, Ordering::Less) => "arith.extf",
            (false, _, Ordering::Greater) => "arith.truncf",
        };
        self.builder.value(name, &[value], to)
    }

    fn unary(&mut self, function: &str, x: ValueId) -> Built {
        let ty = self.builder.ty(x);
        if !ty.is_float() {
            return Err("unsupported non numeric type".to_owned());
        }
        Ok(match function {
            "negf" => self.like("arith.negf", &[x], x),
            "abs" => self.like("math.absf", &[x], x),
            "square" => self.like("arith.mulf", &[x, x], x),
            "reciprocal" => {
                let one = self.constant(Attr::float(1.0, ty), ty);
                self.like("arith.divf", &[one, x], x)
            }
            _ => self.like(&format!("math.{function}"), &[x], x),
        })
    }

    fn binary(&mut self, function: &str, a: ValueId, b: ValueId) -> Built {
        // The op for floats, integers, booleans and complex numbers; empty where there is none.
        let ops = match function {
            "add" => ["arith.addf", "arith.addi", "arith.ori", "complex.add"],
            "sub" => ["arith.subf", "arith.subi", "", "complex.sub"],
            "mul" => ["arith.mulf", "arith.muli", "arith.andi", "complex.mul"],
            "div" => ["arith.divf", "arith.divsi", "", "complex.div"],
            "max_signed" => ["arith.maximumf", "arith.maxsi", "arith.maxsi", "arith.maxsi"],
            "min_signed" => ["arith.minimumf", "arith.minsi", "arith.minsi", "arith.minsi"],
            "div_unsigned" => ["", "arith.divui", "", ""],
            "max_unsigned" => ["", "arith.maxui", "", ""],
            "min_unsigned" => ["", "arith.minui", "", ""],
            _ => ["math.powf"; 4],
        };
        let types = [a, b].map(|value| self.builder.ty(value));
        let all = |test: fn(Type) -> bool| types.into_iter().all(test);
        let name = match () {
            () if all(Type::is_float) => ops[0],
            () if all(Type::is_int) => ops[1 + usize::from(all(|ty| ty.width() == Some(1)))],
            () if all(|ty| ty.complex_part().is_some()) => ops[3],
            () => {
                return Err(format!(
                    "Cannot build binary Linalg operation: expects allComplex, allFloatingPoint, or allInteger, got \
                     '{}' and '{}'",
                    types[0], types[1]
                ));
            }
        };
        match function.strip_suffix("_unsigned") {
            _ if !name.is_empty() => Ok(self.like(name, &[a, b], a)),
            Some(function) => Err(format!("unsupported operation: unsigned {function} not on uint")),
            None => Err(format!("unsupported operation: {function} with bools")),
        }
    }
}

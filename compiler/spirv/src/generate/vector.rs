//! Putting short vectors and complex numbers together, and taking them apart.

use rilm_ir::{DYNAMIC, Op};
use rspirv::spirv::{Op as Opcode, Word};

use super::Generator;
use super::number::{Kind, Number};
use crate::assembly::{ids, literal};

impl Generator<'_> {
    pub(super) fn composite(&mut self, op: Op<'_>, operands: &[Number], kind: Kind) -> Option<Number> {
        let position = op.ints_attr("static_position");
        Some(match (op.name().split_once('.')?.1, operands, &position[..]) {
            ("create" | "from_elements", ..) => self.join(operands),
            ("re", &[x], _) => self.lane(x, 0),
            ("im", &[x], _) => self.lane(x, 1),
            ("broadcast" | "shape_cast" | "extract" | "insert", &[x, ..], _) if x.kind == kind => x,
            ("broadcast", &[x], _) => self.join(&vec![x; kind.lanes as usize]),
            ("extract", &[x], &[lane]) => self.lane(x, lane.max(0) as u32),
            ("extract", &[x, lane], [DYNAMIC]) => self.make(Opcode::VectorExtractDynamic, kind, &[x, lane]),
            ("insert", &[x, into, lane], [DYNAMIC]) => self.make(Opcode::VectorInsertDynamic, kind, &[into, x, lane]),
            ("insert", &[x, into], &[lane]) => {
                let mut lanes = self.split(into);
                lanes[lane.max(0) as usize] = x;
                self.join(&lanes)
            }
            ("shuffle", &[x, y], _) => {
                let all = [self.split(x), self.split(y)].concat();
                let lanes: Vec<_> = op.ints_attr("mask").iter().map(|&lane| all[lane.max(0) as usize]).collect();
                self.join(&lanes)
            }
            ("fma", ..) => self.float(op, "fma", operands, kind)?,
            ("reduction", &[x, ref start @ ..], _) => {
                let lanes = [start, &self.split(x)].concat();
                lanes[1..].iter().try_fold(lanes[0], |total, &lane| self.combine(op, total, lane))?
            }
            _ => return None,
        })
    }

    /// One step of a `vector.reduction`.
    fn combine(&mut self, op: Op<'_>, x: Number, y: Number) -> Option<Number> {
        let suffix = if x.kind.is_float() { "f" } else { "i" };
        let name = match op.enum_attr("kind")? {
            short @ ("add" | "mul" | "and" | "or" | "xor") => format!("{short}{suffix}"),
            whole => whole.to_owned(),
        };
        match x.kind.is_float() {
            true => self.float(op, &name, &[x, y], x.kind),
            false => self.integer(op, &name, &[x, y], x.kind)?.pop(),
        }
    }

    pub(super) fn member(&mut self, of: Word, position: u32, kind: Kind) -> Number {
        let ty = self.ty(kind);
        Number {
            id: self.out.value(Opcode::CompositeExtract, ty, [ids(&[of]), vec![literal(position)]].concat()),
            kind,
        }
    }
}

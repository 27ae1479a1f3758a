//! The functions of MLIR's runner libraries, which a program declares and does not define.

use std::io::{self, Write};
use std::time::{SystemTime, UNIX_EPOCH};

use rilm_ir::{Signedness, Type, TypeKind};

use crate::Tensor;
use crate::number::Number;
use crate::print::{self, Layout};
use crate::tensor_files::FileFunction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryFunction {
    PrintScalar,
    PrintUnsigned,
    PrintText(&'static str),
    PrintMemref {
        ranked: bool,
    },
    PrintMemrefShape,
    /// Counts the elements in which two memrefs differ.
    VerifyMemref,
    PrintFlops,
    Seconds,
    Nanoseconds,
    TensorFile(FileFunction),
}

/// A scalar, or the elements of a memref with their layout.
pub struct LibraryArgument {
    pub elements: Tensor,
    pub layout: Layout,
}

impl LibraryFunction {
    /// The function with this name, if it can be called with `count` arguments.
    pub fn named(name: &str, count: usize) -> Option<LibraryFunction> {
        use LibraryFunction::*;
        Some(match (name, count) {
            ("printF16" | "printBF16" | "printF32" | "printF64" | "printI64", 1) => PrintScalar,
            _ if name.starts_with("rilm") => TensorFile(FileFunction::named(name, count)?),
            ("printU64", 1) => PrintUnsigned,
            ("printOpen", 0) => PrintText("( "),
            ("printClose", 0) => PrintText(" )"),
            ("printComma", 0) => PrintText(", "),
            ("printNewline", 0) => PrintText("\n"),
            ("printFlops", 1) => PrintFlops,
            ("rtclock", 0) => Seconds,
            ("nanoTime", 0) => Nanoseconds,
            (_, 1) if name.starts_with("printMemrefShape") => PrintMemrefShape,
            (_, 2) if name.starts_with("verifyMemRef") => VerifyMemref,
            (_, 1) => {
                PrintMemref { ranked: name.strip_prefix("printMemref")?.starts_with(|c: char| c.is_ascii_digit()) }
            }
            _ => return None,
        })
    }

    /// Returns the bit pattern of the result, or zero if there is none.
    pub fn call(self, arguments: &[LibraryArgument], out: &mut dyn Write) -> io::Result<u128> {
        let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let first = || &arguments[0].elements;
        let scalar = || first().iter().next().unwrap_or(0);
        match self {
            Self::PrintScalar => print::scalar(out, scalar(), first().element())?,
            Self::PrintUnsigned => print::scalar(out, scalar(), Type::new(TypeKind::Int(64, Signedness::Unsigned)))?,
            Self::PrintText(text) => out.write_all(text.as_bytes())?,
            Self::PrintMemref { ranked } => print::memref(out, first(), &arguments[0].layout, ranked)?,
            Self::PrintMemrefShape => {
                print::memref_shape(out, first().shape(), &arguments[0].layout, false)?;
                out.write_all(b"\n")?;
            }
            Self::PrintFlops => writeln!(out, "{:.6} GFLOPS", f64::from_bits(scalar() as u64) / 1e9)?,
            Self::VerifyMemref => return Ok(mismatches(first(), &arguments[1].elements).into()),
            Self::TensorFile(function) => return function.call(arguments, out),
            Self::Seconds => return Ok(now().as_secs_f64().to_bits().into()),
            Self::Nanoseconds => return Ok((now().as_nanos() as u64).into()),
        }
        Ok(0)
    }
}

/// All ones where the shapes differ.
fn mismatches(found: &Tensor, expected: &Tensor) -> u64 {
    const RELATIVE_TOLERANCE: f64 = 1e-6;
    let decode = |bits| Number::decode(bits, found.element());
    let agrees = |pair: &(Number, Number)| match *pair {
        (Number::Float(a, _), Number::Float(b, _)) => a.is_finite() && (a - b).abs() <= RELATIVE_TOLERANCE * b.abs(),
        (a, b) => a == b,
    };
    let pairs = found.iter().map(decode).zip(expected.iter().map(decode));
    if found.shape() == expected.shape() { pairs.filter(|pair| !agrees(pair)).count() as u64 } else { u64::MAX }
}

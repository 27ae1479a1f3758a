//! Sparse tensors in files: Matrix Market and FROSTT.

use std::io::{self, Write};
use std::path::Path;

use rilm_ir::Type;

use crate::number::Number;
use crate::{Tensor, TensorError};

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct EntriesError {
    line: usize,
    cause: String,
}

/// A tensor as a list of entries, in any order. Those with the same coordinates add up.
#[derive(Debug, Default)]
pub struct Entries {
    pub sizes: Vec<i64>,
    /// One tuple an entry, from zero.
    pub coordinates: Vec<i64>,
    values: Vec<Number>,
    /// Whether the sizes are only the largest coordinates, since the file states none.
    is_open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Real,
    Integer,
    Complex,
    Pattern,
}

/// What an entry off the diagonal says about its mirror image.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

/// What the reader of a file asks for.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub rank: usize,
    pub takes_complex: bool,
    /// Whether a symmetric matrix gets both of its triangles, rather than the one that is listed.
    pub mirrors: bool,
}

/// A line that is neither blank nor a comment.
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    fn error(&self, cause: impl Into<String>) -> EntriesError {
        EntriesError { line: self.number, cause: cause.into() }
    }

    fn words(&self) -> Vec<&str> {
        self.text.split_whitespace().collect()
    }

    fn exactly(&self, count: usize) -> Result<Vec<&str>, EntriesError> {
        let words = self.words();
        let found = words.len();
        if found == count { Ok(words) } else { Err(self.error(format!("expected {count} numbers, but found {found}"))) }
    }

    fn parse<T: std::str::FromStr>(&self, word: &str, what: &str) -> Result<T, EntriesError> {
        word.parse()
            .map_err(|_| self.error(format!("expected {what}, but found '{:.40}'", word.escape_debug().to_string())))
    }

    fn sizes(&self, count: usize) -> Result<Vec<i64>, EntriesError> {
        let size = |word| match self.parse::<i64>(word, "a size")? {
            ..0 => Err(self.error("a size is negative")),
            size => Ok(size),
        };
        self.exactly(count)?.into_iter().map(size).collect()
    }
}

fn real(value: f64) -> Number {
    Number::Float(value, rilm_ir::FloatKind::F64)
}

fn complex(re: f64, im: f64) -> Number {
    Number::Complex(re, im, rilm_ir::FloatKind::F64)
}

fn banner(line: &Line<'_>) -> Result<(Field, Symmetry), EntriesError> {
    let text = line.text.to_ascii_lowercase();
    let [_, "matrix", "coordinate", field, symmetry] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(line.error("expected '%%MatrixMarket matrix coordinate FIELD SYMMETRY'"));
    };
    let field = match field {
        "real" | "double" => Field::Real,
        "integer" => Field::Integer,
        "complex" => Field::Complex,
        "pattern" => Field::Pattern,
        _ => return Err(line.error("the field is not real, integer, complex or pattern")),
    };
    let symmetry = match symmetry {
        "general" => Symmetry::General,
        "symmetric" => Symmetry::Symmetric,
        "skew-symmetric" => Symmetry::Skew,
        "hermitian" => Symmetry::Hermitian,
        _ => return Err(line.error("the symmetry is not general, symmetric, skew-symmetric or hermitian")),
    };
    Ok((field, symmetry))
}

impl Entries {
    /// Whether the name ends in `.mtx` or `.tns`.
    pub fn is_named(path: &Path) -> bool {
        has_extension(path, "mtx") || has_extension(path, "tns")
    }

    /// Reads either format. A FROSTT file may have two more lines in front: its rank and
    /// number of entries, and its sizes.
    pub fn parse(text: &str, wanted: Wanted) -> Result<Entries, EntriesError> {
        let Wanted { rank, takes_complex, mirrors } = wanted;
        let all = (1..).zip(text.lines()).map(|(number, text)| Line { number, text: text.trim() });
        let end = Line { number: all.clone().count().max(1), text: "" };
        if text.trim().is_empty() {
            return Err(end.error("the file is empty"));
        }
        let first = all.clone().next().filter(|line| line.text.to_ascii_lowercase().starts_with("%%matrixmarket"));
        let is_data = |line: &Line<'_>| !line.text.is_empty() && !line.text.starts_with(['%', '#', ';']);
        let mut lines = all.filter(is_data);
        let mut ahead = lines.clone().map(|line| line.words().len());
        let has_header = (ahead.next(), ahead.next()) == (Some(2), Some(rank));
        let mut header = || lines.next().ok_or_else(|| end.error("the file ends before its sizes"));
        let (mut entries, mut kind, mut promised) = (Entries::default(), (Field::Real, Symmetry::General), None);
        if let Some(first) = first {
            let line;
            (kind, line) = (banner(&first)?, header()?);
            entries.sizes = line.sizes(3)?;
            promised = entries.sizes.pop();
            match () {
                () if rank != 2 => {
                    return Err(first.error(format!("the file holds a matrix, not a tensor of rank {rank}")));
                }
                () if kind.0 == Field::Complex && !takes_complex => return Err(first.error("the values are complex")),
                () if kind.1 != Symmetry::General && entries.sizes[0] != entries.sizes[1] => {
                    return Err(line.error("a symmetric matrix must be square"));
                }
                () => {}
            }
        } else if has_header {
            promised = header()?.sizes(2)?.pop();
            entries.sizes = header()?.sizes(rank)?;
        } else {
            (entries.sizes, entries.is_open) = (vec![0; rank], true);
        }
        if !mirrors {
            kind.1 = Symmetry::General;
        }
        let mut found = 0;
        for line in lines {
            if promised == Some(found) {
                return Err(line.error(format!("there are more entries than the {found} that the header promises")));
            }
            entries.add(&line, kind, takes_complex)?;
            found += 1;
        }
        match promised.filter(|&promised| promised != found) {
            Some(promised) => Err(end.error(format!("the file ends after {found} of {promised} entries"))),
            None => Ok(entries),
        }
    }

    fn add(&mut self, line: &Line<'_>, kind: (Field, Symmetry), takes_complex: bool) -> Result<(), EntriesError> {
        let rank = self.sizes.len();
        let parts = match kind.0 {
            Field::Pattern => 0,
            Field::Real if takes_complex && line.words().len() == rank + 2 => 2,
            Field::Real | Field::Integer => 1,
            Field::Complex => 2,
        };
        let words = line.exactly(rank + parts)?;
        for (word, size) in words.iter().zip(&mut self.sizes) {
            let coordinate: i64 = line.parse(word, "a coordinate")?;
            *size = if self.is_open { coordinate.max(*size).max(1) } else { *size };
            if !(1..=*size).contains(&coordinate) {
                return Err(line.error(format!("the coordinate {coordinate} is not between 1 and {size}")));
            }
            self.coordinates.push(coordinate - 1);
        }
        let value = match words[rank..] {
            [re, im] => complex(line.parse(re, "a number")?, line.parse(im, "a number")?),
            [word] if kind.0 == Field::Integer => Number::Int(line.parse::<i64>(word, "an integer")?.into()),
            [word] => match word.parse::<i64>() {
                Ok(whole) if whole != 0 => Number::Int(whole.into()),
                _ => real(line.parse(word, "a number")?),
            },
            _ => Number::Int(1),
        };
        self.values.push(value);
        if let [.., row, column] = self.coordinates[..]
            && kind.1 != Symmetry::General
            && row != column
        {
            self.coordinates.extend([column, row]);
            self.values.push(match (kind.1, value) {
                (Symmetry::Skew, Number::Int(value)) => Number::Int(-value),
                (Symmetry::Skew, Number::Float(value, _)) => real(-value),
                (Symmetry::Skew, Number::Complex(re, im, _)) => complex(-re, -im),
                (Symmetry::Hermitian, Number::Complex(re, im, _)) => complex(re, -im),
                _ => value,
            });
        }
        Ok(())
    }

    /// Takes sizes that the file leaves open from a shape, where they are larger.
    pub fn widen(&mut self, shape: &[i64]) {
        if self.is_open {
            self.sizes.iter_mut().zip(shape).for_each(|(size, &wanted)| *size = wanted.max(*size));
        }
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// An entry's value as the bits of this type.
    pub(crate) fn bits(&self, entry: usize, ty: Type) -> Option<u128> {
        let value = *self.values.get(entry)?;
        let [re, im] = value.parts();
        let value = match value {
            _ if ty.complex_part().is_some() => complex(re, im),
            _ if ty.is_float() => real(re),
            _ if ty == Type::i1() => Number::Int((re != 0.0).into()),
            Number::Int(_) => value,
            _ => Number::Int(re as i128),
        };
        Some(value.encode(ty))
    }

    pub(crate) fn part(&self, entry: usize, part: usize) -> Option<f64> {
        self.values.get(entry)?.parts().get(part).copied()
    }

    /// The sizes, the coordinates and the values, each in one dimension.
    pub fn to_tensors(&self, element: Type) -> Result<[Tensor; 3], TensorError> {
        let indices =
            |list: &[i64]| Tensor::from_bits(Type::index(), &[list.len() as i64], list.iter().map(|&it| it as u128));
        let values = (0..self.count()).filter_map(|entry| self.bits(entry, element));
        Ok([
            indices(&self.sizes)?,
            indices(&self.coordinates)?,
            Tensor::from_bits(element, &[self.count() as i64], values)?,
        ])
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Writes what [`Entries::to_tensors`] gives: as Matrix Market for a name that ends in `.mtx`, and otherwise as FROSTT.
pub fn write(path: &Path, [sizes, coordinates, values]: [&Tensor; 3], out: &mut dyn Write) -> io::Result<()> {
    let (rank, element) = (sizes.len(), values.element());
    let sizes = sizes.iter().map(|size| size.to_string()).collect::<Vec<_>>().join(" ");
    if !has_extension(path, "mtx") {
        writeln!(out, "# extended FROSTT format\n{rank} {}\n{sizes}", values.len())?;
    } else if rank == 2 {
        let field = match element.complex_part() {
            Some(_) => "complex",
            None if element.is_float() => "real",
            None => "integer",
        };
        writeln!(out, "%%MatrixMarket matrix coordinate {field} general\n{sizes} {}", values.len())?;
    } else {
        return Err(io::Error::other(format!("Matrix Market cannot hold a tensor of rank {rank}; use .tns")));
    }
    for (entry, bits) in values.iter().enumerate() {
        (0..rank).try_for_each(|dim| write!(out, "{} ", coordinates.bits(entry * rank + dim) + 1))?;
        let text = |number: Number| number.to_string().trim_end_matches(".0").to_owned();
        match Number::decode(bits, element) {
            Number::Complex(re, im, kind) => {
                writeln!(out, "{} {}", text(Number::Float(re, kind)), text(Number::Float(im, kind)))?
            }
            number => writeln!(out, "{}", text(number))?,
        }
    }
    Ok(())
}

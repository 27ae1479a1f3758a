//! Writing a program from lists of choices, one list a step, so that a failing program shrinks well.

use std::fmt;

pub(super) struct Program {
    pub text: String,
    pub results: usize,
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{}", self.text)
    }
}

impl Program {
    pub(super) fn from_choices(steps: Vec<Vec<u16>>) -> Program {
        let mut writer = Writer { choices: steps[0].clone(), ..Writer::default() };
        writer.element = writer.pick(&["i32", "i32", "i8", "i64", "f64"]);
        let shape = (0..writer.pick(&[1, 2, 2, 2, 3, 3, 0])).map(|_| writer.new_dim()).collect();
        let mut latest = writer.input(shape);
        let mut returned = Vec::new();
        for choices in &steps[1..] {
            writer.choices = choices.clone();
            let source = if writer.one_in(4) { writer.pick(&writer.tensors.clone()) } else { latest };
            latest = writer.step(&source);
            returned.extend(writer.one_in(6).then(|| latest.clone()));
        }
        returned.push(latest);
        let (names, types) = (list(returned.iter().map(|it| &it.name)), list(&returned));
        let Writer { body, functions, .. } = writer;
        let text = format!("func.func @main() -> ({types}) {{\n{body}  return {names} : {types}\n}}\n{functions}");
        Program { text, results: returned.len() }
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Dim {
    pub size: i64,
    pub is_dynamic: bool,
}

/// Displays as its type.
#[derive(Clone)]
pub(super) struct Tensor {
    pub name: String,
    pub shape: Vec<Dim>,
    element: &'static str,
}

impl Tensor {
    pub(super) fn count(&self) -> i64 {
        self.shape.iter().map(|dim| dim.size).product()
    }

    /// `%name : type`.
    pub(super) fn typed(&self) -> String {
        format!("{} : {self}", self.name)
    }
}

impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |dim: &Dim| if dim.is_dynamic { "?x".to_owned() } else { format!("{}x", dim.size) };
        write!(f, "tensor<{}{}>", self.shape.iter().map(size).collect::<String>(), self.element)
    }
}

#[derive(Default)]
pub(super) struct Writer {
    choices: Vec<u16>,
    names: usize,
    pub element: &'static str,
    /// Those that the next op may use.
    pub tensors: Vec<Tensor>,
    pub body: String,
    pub functions: String,
    pub depth: usize,
}

impl Writer {
    /// Zero, which is always the plainest choice, once the step's choices have run out.
    pub(super) fn below(&mut self, limit: usize) -> usize {
        (usize::from(self.choices.pop().unwrap_or(0)) * limit) >> 16
    }

    pub(super) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub(super) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub(super) fn dim(&mut self, size: i64) -> Dim {
        Dim { size, is_dynamic: self.one_in(5) }
    }

    pub(super) fn new_dim(&mut self) -> Dim {
        let size = self.pick(&[2, 3, 1, 4, 5, 6, 1, 7, 8, 12, 17, 35, 3, 4, 0]);
        self.dim(size)
    }

    pub(super) fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub(super) fn line(&mut self, text: impl fmt::Display) {
        self.body += &format!("  {text}\n");
    }

    pub(super) fn scalar(&mut self, op: impl fmt::Display) -> String {
        let name = self.fresh("%s");
        self.line(format_args!("{name} = {op}"));
        name
    }

    /// A tensor that nothing defines yet.
    pub(super) fn declare(&mut self, shape: Vec<Dim>) -> Tensor {
        Tensor { name: self.fresh("%t"), shape, element: self.element }
    }

    /// `op` is given the result, for its type.
    pub(super) fn define(&mut self, shape: Vec<Dim>, op: impl FnOnce(&Tensor) -> String) -> Tensor {
        let tensor = self.declare(shape);
        self.line(format_args!("{} = {}", tensor.name, op(&tensor)));
        self.tensors.push(tensor.clone());
        tensor
    }

    /// A number, or a value that hides it.
    pub(super) fn index(&mut self, Dim { size, is_dynamic }: Dim) -> String {
        if is_dynamic { self.scalar(format_args!("util.unfoldable_constant {size} : index")) } else { size.to_string() }
    }

    pub(super) fn literal(&self, number: usize) -> String {
        format!("{}{}", number as i64 % 19 - 9, if self.element == "f64" { ".0" } else { "" })
    }

    /// A tensor with undefined elements, which only gives a shape.
    pub(super) fn empty(&mut self, shape: &[Dim]) -> Tensor {
        let sizes = list(shape.iter().filter(|dim| dim.is_dynamic).map(|&dim| self.index(dim)));
        self.define(shape.to_vec(), |ty| format!("tensor.empty({sizes}) : {ty}"));
        self.tensors.pop().expect("just defined")
    }

    fn input(&mut self, shape: Vec<Dim>) -> Tensor {
        let (seed, is_splat) = (self.below(19), self.one_in(6));
        let fixed: Vec<_> = shape.iter().map(|&dim| Dim { is_dynamic: false, ..dim }).collect();
        let count = shape.iter().map(|dim| dim.size as usize).product();
        let mut rows: Vec<_> = (0..count).map(|k| self.literal(seed + k * k + k / 5)).collect();
        for dim in shape.iter().rev().filter(|_| count > 0) {
            rows = rows.chunks(dim.size as usize).map(|row| format!("[{}]", list(row))).collect();
        }
        let values = if is_splat && count > 0 { self.literal(seed) } else { rows.concat() };
        let constant = self.define(fixed, |ty| format!("arith.constant dense<{values}> : {ty}"));
        let cast = self.define(shape.clone(), |ty| format!("tensor.cast {} to {ty}", constant.typed()));
        if self.one_in(4) {
            cast
        } else {
            self.define(shape, |_| format!("util.optimization_barrier {}", cast.typed()))
        }
    }

    /// Usually a tensor that is there already, so that operands alias.
    pub(super) fn shaped(&mut self, shape: &[Dim]) -> Tensor {
        let known: Vec<_> = self.tensors.iter().rev().filter(|tensor| tensor.shape == shape).cloned().collect();
        if known.is_empty() || self.one_in(6) { self.input(shape.to_vec()) } else { self.pick(&known) }
    }

    /// A destination whose elements do not count.
    pub(super) fn destination(&mut self, shape: &[Dim]) -> Tensor {
        if self.one_in(3) { self.shaped(shape) } else { self.empty(shape) }
    }
}

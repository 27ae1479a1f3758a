//! The ops of a random program. A step that does not suit its tensor gives `None`.

use super::program::{Dim, Tensor, Writer, list};

type Step = fn(&mut Writer, &Tensor) -> Option<Tensor>;

/// Keeps the evaluator quick.
const MOST_ELEMENTS: i64 = 1500;

const KEEPING_SHAPE: &[Step] = &[
    elementwise,
    elementwise,
    reverse,
    reverse,
    update,
    insert_slice,
    insert,
    repeat,
    count_down,
    choose,
    call,
    branch,
];
const CHANGING_SHAPE: &[Step] =
    &[transpose, slice, broadcast, reduce, collapse, expand, pad, concat, matmul, slide, tile, cast];

impl Writer {
    pub(super) fn step(&mut self, x: &Tensor) -> Tensor {
        let step = self.pick(&[KEEPING_SHAPE, CHANGING_SHAPE].concat());
        step(self, x).unwrap_or_else(|| self.step_keeping_shape(x))
    }

    fn step_keeping_shape(&mut self, x: &Tensor) -> Tensor {
        let step = self.pick(KEEPING_SHAPE);
        step(self, x).or_else(|| elementwise(self, x)).expect("any tensor suits an elementwise op")
    }

    /// An op on which the order of a reduction has no effect. Floats stay small integers.
    fn operation(&mut self) -> String {
        let names: &[_] =
            if self.element == "f64" { &["addf", "maximumf"] } else { &["addi", "xori", "maxsi", "muli"] };
        format!("arith.{}", self.pick(names))
    }

    fn axis(&mut self, x: &Tensor) -> Option<usize> {
        (!x.shape.is_empty()).then(|| self.below(x.shape.len()))
    }

    /// A few steps in a region or block of their own, whose values nothing outside can use.
    fn nested(&mut self, x: &Tensor, arguments: &[Tensor]) -> Tensor {
        let outer = self.tensors.clone();
        self.tensors.extend_from_slice(arguments);
        self.depth += 1;
        let result = (0..self.below(3)).fold(x.clone(), |x, _| self.step_keeping_shape(&x));
        self.depth -= 1;
        self.tensors = outer;
        result
    }

    fn condition(&mut self) -> String {
        let value = self.pick(&["true", "false"]);
        self.scalar(format_args!("util.unfoldable_constant {value}"))
    }

    /// The text of a slice of the tensor, and its shape.
    fn window(&mut self, x: &Tensor) -> (String, Vec<Dim>) {
        let (mut lists, mut shape) = ([const { Vec::new() }; 3], Vec::new());
        for dim in &x.shape {
            let stride: i64 = if dim.size == 0 { 1 } else { self.pick(&[1, 1, 1, 2, -1, -2]) };
            let skipped = self.below(dim.size.min(3) as usize) as i64;
            let size = (dim.size - skipped + stride.abs() - 1) / stride.abs();
            let size = size - self.below(size.min(2) as usize) as i64;
            let offset = if stride < 0 { dim.size - 1 - skipped } else { skipped };
            // MLIR takes any static offset into a dimension of size zero to be out of bounds.
            let offset = if dim.size == 0 { Dim { size: 0, is_dynamic: true } } else { self.dim(offset) };
            let entries = [offset, self.dim(size), Dim { size: stride, is_dynamic: false }];
            lists.iter_mut().zip(entries).for_each(|(list, entry)| list.push(self.index(entry)));
            shape.push(entries[1]);
        }
        if self.one_in(3) {
            shape.retain(|&dim| dim != Dim { size: 1, is_dynamic: false });
        }
        (lists.map(|entries| format!("[{}]", list(entries))).join(" "), shape)
    }
}

fn elementwise(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (other, op) = (w.shaped(&x.shape), w.operation());
    Some(w.define(x.shape.clone(), |_| format!("{op} {}, {}", x.name, other.typed())))
}

fn reverse(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let axis = w.axis(x)?;
    if x.count() > 0 && w.one_in(2) {
        return Some(
            w.define(x.shape.clone(), |_| format!("tosa.reverse {} {{axis = {axis} : i32}} : ({x}) -> {x}", x.name)),
        );
    }
    let dims: Vec<_> = (0..x.shape.len()).filter(|&dim| dim == axis || w.one_in(2)).collect();
    let (dims, out) =
        (format!("dense<[{}]> : tensor<{}xi64>", list(&dims), dims.len()), w.destination(&x.shape).typed());
    Some(w.define(x.shape.clone(), |_| {
        format!("linalg_ext.reverse dimensions({dims}) ins({}) outs({out}) : {x}", x.typed())
    }))
}

/// A generic that reads its output and an index.
fn update(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (axis, other, op, ty) = (w.axis(x)?, w.shaped(&x.shape), w.operation(), w.element);
    let (input, output) = if w.one_in(2) { (x, &other) } else { (&other, x) };
    let loops = list((0..x.shape.len()).map(|dim| format!("d{dim}")));
    let (map, kinds) = (format!("affine_map<({loops}) -> ({loops})>"), list(vec!["\"parallel\""; x.shape.len()]));
    let convert = if ty == "f64" { "sitofp %j : i16" } else { "index_cast %i : index" };
    Some(w.define(x.shape.clone(), |_| {
        format!(
            "linalg.generic {{indexing_maps = [{map}, {map}], iterator_types = [{kinds}]}} ins({}) outs({}) {{
  ^bb0(%in: {ty}, %out: {ty}):
    %i = linalg.index {axis} : index
    %j = arith.index_cast %i : index to i16
    %k = arith.{convert} to {ty}
    %m = {op} %in, %k : {ty}
    %n = arith.sub{} %m, %out : {ty}
    linalg.yield %n : {ty}
  }} -> {x}",
            input.typed(),
            output.typed(),
            &ty[..1],
        )
    }))
}

fn slice(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (window, shape) = w.window(x);
    Some(w.define(shape, |ty| format!("tensor.extract_slice {}{window} : {x} to {ty}", x.name)))
}

/// Often of a part that was computed from the same place.
fn insert_slice(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (window, shape) = w.window(x);
    let part = if w.one_in(3) {
        w.shaped(&shape)
    } else {
        let old = w.define(shape, |ty| format!("tensor.extract_slice {}{window} : {x} to {ty}", x.name));
        w.step_keeping_shape(&old)
    };
    Some(w.define(x.shape.clone(), |_| {
        format!("tensor.insert_slice {} into {}{window} : {part} into {x}", part.name, x.name)
    }))
}

fn insert(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    (x.count() > 0).then_some(())?;
    let [from, to] = [(); 2].map(|()| {
        list(x.shape.iter().map(|dim| {
            let size = w.below(dim.size as usize) as i64;
            w.index(Dim { size, is_dynamic: true })
        }))
    });
    let source = w.shaped(&x.shape);
    let element = w.scalar(format_args!("tensor.extract {}[{from}] : {x}", source.name));
    Some(w.define(x.shape.clone(), |_| format!("tensor.insert {element} into {}[{to}] : {x}", x.name)))
}

/// A loop that carries two tensors, and may swap them.
fn repeat(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    (w.depth < 2).then_some(())?;
    let (other, trips) = (w.shaped(&x.shape), w.pick(&[2, 3, 1, 0]));
    let [start, end, step] = [0, trips, 1].map(|size| w.index(Dim { size, is_dynamic: true }));
    let ([a, b, first, second], i) = ([(); 4].map(|()| w.declare(x.shape.clone())), w.fresh("%i"));
    w.line(format_args!(
        "{}, {} = scf.for {i} = {start} to {end} step {step} iter_args({} = {}, {} = {}) -> ({x}, {x}) {{",
        first.name, second.name, a.name, x.name, b.name, other.name
    ));
    let next = w.nested(&a, &[a.clone(), b.clone()]);
    let beside = w.pick(&[&b, &a, &next, x]);
    let yielded = if w.one_in(3) { [beside, &next] } else { [&next, beside] };
    w.line(format_args!("scf.yield {} : {x}, {x}\n  }}", list(yielded.map(|it| &it.name))));
    w.tensors.extend([second, first.clone()]);
    Some(first)
}

/// A `scf.while` with steps in both of its regions.
fn count_down(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    (w.depth < 2).then_some(())?;
    let trips = w.pick(&[2, 1, 0]);
    let [start, zero, one] = [trips, 0, 1].map(|size| w.index(Dim { size, is_dynamic: true }));
    let ([tested, updated, result], [i, j, end]) =
        ([(); 3].map(|()| w.declare(x.shape.clone())), ["%i"; 3].map(|it| w.fresh(it)));
    w.line(format_args!("{end}, {} = scf.while ({i} = {start}, {} = {})", result.name, tested.name, x.name));
    w.line(format_args!("    : (index, {x}) -> (index, {x}) {{"));
    let (passed, goes_on) = (w.nested(&tested, &[]), w.scalar(format_args!("arith.cmpi sgt, {i}, {zero} : index")));
    w.line(format_args!("scf.condition({goes_on}) {i}, {} : index, {x}", passed.name));
    w.line(format_args!("}} do {{\n  ^bb0({j}: index, {}):", updated.typed()));
    let (next, fewer) = (w.nested(&updated, &[]), w.scalar(format_args!("arith.subi {j}, {one} : index")));
    w.line(format_args!("scf.yield {fewer}, {} : index, {x}\n  }}", next.name));
    w.tensors.push(result.clone());
    Some(result)
}

fn choose(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    (w.depth < 2).then_some(())?;
    let (condition, result) = (w.condition(), w.declare(x.shape.clone()));
    w.line(format_args!("{} = scf.if {condition} -> ({x}) {{", result.name));
    for end in ["} else {", "}"] {
        let value = w.nested(x, &[]);
        w.line(format_args!("scf.yield {}\n  {end}", value.typed()));
    }
    w.tensors.push(result.clone());
    Some(result)
}

/// Two ways to one block, of which one does some work.
fn branch(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    (w.depth == 0).then_some(())?;
    let (condition, other, result) = (w.condition(), w.shaped(&x.shape), w.declare(x.shape.clone()));
    let (detour, join) = (w.fresh("^b"), w.fresh("^b"));
    w.line(format_args!("cf.cond_br {condition}, {detour}, {join}({})\n{detour}:", other.typed()));
    let value = w.nested(x, &[]);
    w.line(format_args!("cf.br {join}({})\n{join}({}):", value.typed(), result.typed()));
    w.tensors.push(result.clone());
    Some(result)
}

fn call(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    (w.depth < 2).then_some(())?;
    let (other, name, inlining) = (w.shaped(&x.shape), w.fresh("@f"), w.pick(&["", "attributes {no_inline}"]));
    let arguments = [(); 2].map(|()| w.declare(x.shape.clone()));
    let caller = (std::mem::take(&mut w.body), std::mem::take(&mut w.tensors));
    let (result, signature) = (w.nested(&arguments[0], &arguments), list(arguments.iter().map(Tensor::typed)));
    w.functions += &format!(
        "func.func private {name}({signature}) -> {x} {inlining} {{\n{}  return {}\n}}\n",
        w.body,
        result.typed()
    );
    (w.body, w.tensors) = caller;
    Some(w.define(x.shape.clone(), |_| format!("func.call {name}({}, {}) : ({x}, {x}) -> {x}", x.name, other.name)))
}

fn transpose(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    (x.shape.len() > 1).then_some(())?;
    let mut rest: Vec<_> = (0..x.shape.len()).rev().collect();
    let order: Vec<_> = (0..rest.len()).map(|_| rest.remove(w.below(rest.len()))).collect();
    let shape: Vec<_> = order.iter().map(|&dim| x.shape[dim]).collect();
    let out = w.destination(&shape).typed();
    Some(
        w.define(shape, |_| format!("linalg.transpose ins({}) outs({out}) permutation = [{}]", x.typed(), list(order))),
    )
}

fn broadcast(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (axis, added, mut shape) = (w.below(x.shape.len() + 1), w.new_dim(), x.shape.clone());
    (shape.len() < 4 && x.count() * added.size <= MOST_ELEMENTS).then(|| shape.insert(axis, added))?;
    let out = w.destination(&shape).typed();
    Some(w.define(shape, |_| format!("linalg.broadcast ins({}) outs({out}) dimensions = [{axis}]", x.typed())))
}

fn reduce(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let axis = w.axis(x)?;
    let (axes, kept): (Vec<_>, Vec<_>) = (0..x.shape.len()).partition(|&dim| dim == axis || w.one_in(4));
    let shape: Vec<_> = kept.iter().map(|&dim| x.shape[dim]).collect();
    let (init, op) = (w.shaped(&shape).typed(), w.operation());
    Some(w.define(shape, |_| {
        format!("linalg.reduce {{ {op} }} ins({}) outs({init}) dimensions = [{}]", x.typed(), list(axes))
    }))
}

fn matmul(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (&[rows, inner], columns) = (&x.shape[..], w.new_dim()) else { return None };
    (w.element != "f64" && rows.size.max(inner.size) * columns.size <= MOST_ELEMENTS).then_some(())?;
    let (right, init) = (w.shaped(&[inner, columns]), w.shaped(&[rows, columns]));
    let operands = format!("ins({}, {} : {x}, {right}) outs({})", x.name, right.name, init.typed());
    Some(w.define(init.shape.clone(), |ty| format!("linalg.matmul {operands} -> {ty}")))
}

/// A convolution, which may leave the end of its input unread.
fn slide(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    (w.element != "f64" && x.count() > 0 && (1..=2).contains(&x.shape.len())).then_some(())?;
    let mut part = |size: i64| {
        let size = 1 + w.below(size as usize) as i64;
        w.dim(size)
    };
    let window: Vec<_> = x.shape.iter().map(|dim| part(dim.size.min(3))).collect();
    let places = x.shape.iter().zip(&window).map(|(dim, window)| dim.size - window.size + 1);
    let shape: Vec<_> = places.map(|size| if w.one_in(3) { w.dim((size - 1).max(1)) } else { w.dim(size) }).collect();
    let (weights, init) = (w.shaped(&window), w.shaped(&shape));
    let operands = format!("ins({}, {} : {x}, {weights}) outs({})", x.name, weights.name, init.typed());
    Some(w.define(shape, |ty| format!("linalg.conv_{}d {operands} -> {ty}", x.shape.len())))
}

/// Packs one dimension into tiles, and may unpack it again.
fn tile(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (axis, size) =
        (w.axis(x).filter(|_| x.shape.len() < 4 && (1..MOST_ELEMENTS / 4).contains(&x.count()))?, w.pick(&[2, 4, 1]));
    let mut shape = [&x.shape[..], &[Dim { size, is_dynamic: false }]].concat();
    shape[axis].size = (shape[axis].size + size - 1) / size;
    let (layout, ty) = (format!("inner_dims_pos = [{axis}] inner_tiles = [{size}]"), w.element);
    let (value, out) = (w.scalar(format!("arith.constant {} : {ty}", w.literal(5))), w.destination(&shape).name);
    let packed = w.define(shape, |to| {
        format!("linalg.pack {} padding_value({value} : {ty}) {layout} into {out} : {x} -> {to}", x.name)
    });
    if w.one_in(2) {
        return Some(packed);
    }
    let (packed, out) = (w.step_keeping_shape(&packed), w.destination(&x.shape).name);
    Some(w.define(x.shape.clone(), |_| format!("linalg.unpack {} {layout} into {out} : {packed} -> {x}", packed.name)))
}

/// The reassociation in which only `axis` and the dimension after it go together.
fn groups(rank: usize, axis: usize) -> String {
    let group = |dim| if dim == axis { format!("[{dim}, {}]", dim + 1) } else { format!("[{dim}]") };
    format!("[{}]", list((0..rank).filter(|&dim| dim != axis + 1).map(group)))
}

fn collapse(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (axis, mut shape) = ((x.shape.len() > 1).then(|| w.below(x.shape.len() - 1))?, x.shape.clone());
    let inner = shape.remove(axis + 1);
    shape[axis] = Dim { size: shape[axis].size * inner.size, is_dynamic: shape[axis].is_dynamic || inner.is_dynamic };
    Some(w.define(shape, |ty| {
        format!("tensor.collapse_shape {} {} : {x} into {ty}", x.name, groups(x.shape.len(), axis))
    }))
}

fn expand(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (axis, mut shape) = (w.axis(x).filter(|_| x.shape.len() < 4)?, x.shape.clone());
    let divisors: Vec<_> = [2, 3, 4, 1].into_iter().filter(|divisor| shape[axis].size % divisor == 0).collect();
    let part = Dim { size: w.pick(&divisors), is_dynamic: false };
    shape[axis].size /= part.size;
    shape.insert(axis + w.below(2), part);
    let (groups, sizes) = (groups(shape.len(), axis), list(shape.iter().map(|&dim| w.index(dim))));
    Some(
        w.define(shape, |ty| format!("tensor.expand_shape {} {groups} output_shape [{sizes}] : {x} into {ty}", x.name)),
    )
}

fn pad(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    w.axis(x).filter(|_| x.count() < MOST_ELEMENTS / 4)?;
    let [low, high] = [(); 2].map(|()| Vec::from_iter(x.shape.iter().map(|_| w.pick(&[1, 0, 0, 2]))));
    let shape =
        (x.shape.iter().enumerate()).map(|(k, &dim)| Dim { size: dim.size + low[k] + high[k], ..dim }).collect();
    let (indices, ty) = (list((0..low.len()).map(|dim| format!("%p{dim}: index"))), w.element);
    let value = w.scalar(format!("arith.constant {} : {ty}", w.literal(3)));
    let region = format!("{{\n  ^bb0({indices}):\n    tensor.yield {value} : {ty}\n  }}");
    Some(w.define(shape, |to| {
        format!("tensor.pad {} low[{}] high[{}] {region} : {x} to {to}", x.name, list(low), list(high))
    }))
}

fn concat(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let (axis, mut shape) = (w.axis(x).filter(|_| x.count() <= MOST_ELEMENTS / 2)?, x.shape.clone());
    let other = w.shaped(&shape);
    shape[axis].size *= 2;
    Some(w.define(shape, |ty| format!("tensor.concat dim({axis}) {}, {} : ({x}, {x}) -> {ty}", x.name, other.name)))
}

fn cast(w: &mut Writer, x: &Tensor) -> Option<Tensor> {
    let shape = x.shape.iter().map(|&dim| Dim { is_dynamic: w.one_in(2), ..dim }).collect();
    Some(w.define(shape, |ty| format!("tensor.cast {} to {ty}", x.typed())))
}

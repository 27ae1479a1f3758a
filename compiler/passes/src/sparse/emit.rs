//! Short ways to write code on arrays of one dimension.

use rilm_ir::{Attr, Builder, InsertPoint, Module, Op, RegionId, Type, ValueId, ValueMap};

use crate::build::{self, Index};
use crate::rewrite::{find_ops, results};

/// Marks a `bufferization.to_tensor` after which nothing else uses or frees the memref.
pub(crate) const TAKES_OVER: &str = "rilm.takes_over";

pub(crate) fn get(b: &mut Builder<'_>, array: ValueId, at: impl Into<Index>) -> ValueId {
    let at = build::index(b, at);
    build::load(b, array, &[at])
}

pub(crate) fn put(b: &mut Builder<'_>, value: ValueId, array: ValueId, at: impl Into<Index>) {
    let at = build::index(b, at);
    build::store(b, value, array, &[at]);
}

/// Positions and coordinates have no sign.
pub(crate) fn resize(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.ty(value) == ty { value } else { b.value("arith.index_castui", &[value], ty) }
}

pub(crate) fn get_index(b: &mut Builder<'_>, array: ValueId, at: impl Into<Index>) -> Index {
    let value = get(b, array, at);
    resize(b, value, Type::index()).into()
}

pub(crate) fn put_index(b: &mut Builder<'_>, value: impl Into<Index>, array: ValueId, at: impl Into<Index>) {
    let (value, ty) = (build::index(b, value), b.ty(array).element());
    let value = resize(b, value, ty);
    put(b, value, array, at);
}

pub(crate) fn next(b: &mut Builder<'_>, index: impl Into<Index>) -> ValueId {
    let next = build::add(b, index, 1);
    build::index(b, next)
}

pub(crate) fn compare(b: &mut Builder<'_>, predicate: &str, x: impl Into<Index>, y: impl Into<Index>) -> ValueId {
    let (x, y) = (build::index(b, x), build::index(b, y));
    build::cmpi(b, predicate, x, y)
}

pub(crate) fn all(b: &mut Builder<'_>, conditions: &[ValueId]) -> ValueId {
    let joined = conditions.iter().copied().reduce(|x, y| build::binary(b, "arith.andi", x, y));
    joined.unwrap_or_else(|| build::int(b, 1, Type::i1()))
}

/// Stops the program if two sizes differ.
pub(crate) fn assert_equal(b: &mut Builder<'_>, x: Index, y: Index, message: &str) {
    if x != y {
        let same = compare(b, "eq", x, y);
        build::assert(b, same, message);
    }
}

pub(crate) fn zero(b: &mut Builder<'_>, ty: Type) -> ValueId {
    let zero = build::zero(b, build::signless(ty));
    build::with_signedness(b, zero, ty)
}

pub(crate) fn is_nonzero(b: &mut Builder<'_>, value: ValueId) -> ValueId {
    let ty = build::signless(b.ty(value));
    let (value, zero) = (build::with_signedness(b, value, ty), build::zero(b, ty));
    match ty.complex_part() {
        Some(_) => b.value("complex.neq", &[value, zero], Type::i1()),
        None if ty.is_float() => build::cmpf(b, "une", value, zero),
        None => build::cmpi(b, "ne", value, zero),
    }
}

pub(crate) fn sum(b: &mut Builder<'_>, x: ValueId, y: ValueId) -> ValueId {
    let ty = b.ty(x);
    let name = match ty.complex_part() {
        Some(_) => "complex.add",
        None if ty.is_float() => "arith.addf",
        None if ty == Type::i1() => "arith.ori",
        None => "arith.addi",
    };
    let [x, y] = [x, y].map(|term| build::with_signedness(b, term, build::signless(ty)));
    let sum = build::binary(b, name, x, y);
    build::with_signedness(b, sum, ty)
}

/// The same number in another type. Integers have a sign, except `i1` and unsigned ones.
pub(crate) fn convert_number(b: &mut Builder<'_>, value: ValueId, to: Type) -> ValueId {
    let from = b.ty(value);
    if from == to {
        return value;
    }
    if let Some(part) = from.complex_part() {
        let [re, im] = ["complex.re", "complex.im"].map(|name| b.value(name, &[value], part));
        let Some(part) = to.complex_part() else { return convert_number(b, re, to) };
        let parts = [re, im].map(|each| convert_number(b, each, part));
        return b.value("complex.create", &parts, to);
    }
    if let Some(part) = to.complex_part() {
        let parts = [convert_number(b, value, part), zero(b, part)];
        return b.value("complex.create", &parts, to);
    }
    let (is_unsigned, widens) = (from.is_unsigned() || from == Type::i1(), from.width() < to.width());
    let name = match (from.is_float(), to.is_float()) {
        _ if build::signless(from) == build::signless(to) => return build::with_signedness(b, value, to),
        (false, false) if from.is_index() || to.is_index() => "arith.index_cast",
        _ if from.is_index() || to.is_index() => return convert_by_way_of(b, value, Type::i64(), to),
        (true, true) if from.width() == to.width() => return convert_by_way_of(b, value, Type::f64(), to),
        (true, true) if widens => "arith.extf",
        (true, true) => "arith.truncf",
        (true, false) if to.is_unsigned() => "arith.fptoui",
        (true, false) => "arith.fptosi",
        (false, true) if is_unsigned => "arith.uitofp",
        (false, true) => "arith.sitofp",
        (false, false) if !widens => "arith.trunci",
        (false, false) if is_unsigned => "arith.extui",
        (false, false) => "arith.extsi",
    };
    let value = build::with_signedness(b, value, build::signless(from));
    let converted = b.value(name, &[value], build::signless(to));
    build::with_signedness(b, converted, to)
}

fn convert_by_way_of(b: &mut Builder<'_>, value: ValueId, between: Type, to: Type) -> ValueId {
    let value = convert_number(b, value, between);
    convert_number(b, value, to)
}

/// A vector itself, and a scalar in each of so many lanes.
pub(crate) fn in_lanes(b: &mut Builder<'_>, value: ValueId, lanes: i64) -> ValueId {
    let ty = b.ty(value);
    if ty.is_vector() { value } else { b.value("vector.broadcast", &[value], Type::vector(&[lanes], ty)) }
}

pub(crate) fn types_of(b: &Builder<'_>, values: &[ValueId]) -> Vec<Type> {
    values.iter().map(|&value| b.ty(value)).collect()
}

pub(crate) fn upto(end: impl Into<Index>) -> [Index; 3] {
    [Index::Const(0), end.into(), Index::Const(1)]
}

/// A loop from zero that carries nothing.
pub(crate) fn each(b: &mut Builder<'_>, end: impl Into<Index>, body: impl FnOnce(&mut Builder<'_>, ValueId)) {
    build::for_loop(b, upto(end), &[], |b, index, _| {
        body(b, index);
        Vec::new()
    });
}

pub(crate) fn while_loop(
    b: &mut Builder<'_>,
    inits: &[ValueId],
    goes_on: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> ValueId,
    body: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> Vec<ValueId>,
) -> Vec<ValueId> {
    let types = types_of(b, inits);
    let before = b.body(&types, |b, carried| {
        let condition = goes_on(b, carried);
        b.op("scf.condition").operand(condition).operands(carried).insert();
    });
    let after = b.body(&types, |b, carried| {
        let next = body(b, carried);
        b.op("scf.yield").operands(&next).insert();
    });
    let op = b.op("scf.while").operands(inits).results(&types).region(before).region(after).insert();
    results(b.module, op)
}

/// The first number in the range that is not `is_before`, by binary search.
pub(crate) fn partition_point(
    b: &mut Builder<'_>,
    range: [Index; 2],
    is_before: impl FnOnce(&mut Builder<'_>, ValueId) -> ValueId,
) -> ValueId {
    let bounds = range.map(|bound| build::index(b, bound));
    let is_open = |b: &mut Builder<'_>, bounds: &[ValueId]| compare(b, "ult", bounds[0], bounds[1]);
    while_loop(b, &bounds, is_open, |b, bounds| {
        let (both, one) = (build::binary(b, "arith.addi", bounds[0], bounds[1]), build::index(b, 1));
        let middle = build::binary(b, "arith.shrui", both, one);
        let (is_before, after) = (is_before(b, middle), next(b, middle));
        vec![build::select(b, is_before, after, bounds[0]), build::select(b, is_before, bounds[1], middle)]
    })[0]
}

/// The state that `then` gives if the condition holds, and otherwise the old one.
pub(crate) fn update_if(
    b: &mut Builder<'_>,
    condition: Option<ValueId>,
    state: &[ValueId],
    then: impl FnOnce(&mut Builder<'_>) -> Vec<ValueId>,
) -> Vec<ValueId> {
    let types = types_of(b, state);
    match condition {
        Some(condition) => build::if_else(b, condition, &types, then, |_| state.to_vec()),
        None => then(b),
    }
}

/// A new `memref<?xT>`.
pub(crate) fn array(b: &mut Builder<'_>, length: impl Into<Index>, element: Type) -> ValueId {
    let length = build::index(b, length);
    build::alloc(b, &[length.into()], element)
}

pub(crate) fn zeros(b: &mut Builder<'_>, length: Index, element: Type) -> ValueId {
    let (array, zero) = (array(b, length, element), zero(b, element));
    each(b, length, |b, at| put(b, zero, array, at));
    array
}

/// A memref with the tensor's elements. Unless it is only read, [`into_tensor`] must take it over.
pub(crate) fn to_buffer(b: &mut Builder<'_>, tensor: ValueId, is_only_read: bool) -> ValueId {
    let ty = Type::memref(b.ty(tensor).shape(), b.ty(tensor).element());
    let op = b.op("bufferization.to_buffer").operand(tensor);
    if is_only_read { op.attr("read_only", Attr::unit()).value(ty) } else { op.value(ty) }
}

pub(crate) fn into_tensor(b: &mut Builder<'_>, memref: ValueId) -> ValueId {
    let ty = Type::tensor(b.ty(memref).shape(), b.ty(memref).element());
    b.op("bufferization.to_tensor")
        .operand(memref)
        .attr("restrict", Attr::unit())
        .attr(TAKES_OVER, Attr::unit())
        .value(ty)
}

/// The first elements of a tensor.
pub(crate) fn prefix(b: &mut Builder<'_>, array: ValueId, length: Index) -> ValueId {
    let length = build::index(b, length);
    build::slice(b, array, &build::Slice::leading(&[length.into()]))
}

/// Calls a private function. If the module lacks it, `body` gives its region, which is empty for a declaration.
pub(crate) fn call(
    b: &mut Builder<'_>,
    name: &str,
    arguments: &[ValueId],
    result_types: &[Type],
    body: impl FnOnce(&mut Builder<'_>, &[Type]) -> RegionId,
) -> Vec<ValueId> {
    let callee = Attr::symbol_ref(name);
    let inputs = types_of(b, arguments);
    let region = (b.module.root().lookup_inside(&callee).is_none()).then(|| body(b, &inputs));
    if let Some(region) = region {
        let top = b.module.root().body().expect("a module has a body").id();
        b.at(InsertPoint::End(top))
            .op("func.func")
            .attr("sym_name", Attr::string(name))
            .attr("sym_visibility", Attr::string("private"))
            .attr("function_type", Attr::of_type(Type::function(inputs, result_types)))
            .region(region)
            .insert();
    }
    let op = b.op("func.call").operands(arguments).attr("callee", callee).results(result_types).insert();
    results(b.module, op)
}

/// [`call`] puts functions in the outermost module. This gives each module inside it a copy of those that it calls.
pub(crate) fn supply_nested_modules(module: &mut Module) {
    let missing = |call: Op<'_>| {
        let callee =
            call.attr("callee").filter(|callee| call.is("func.call") && call.lookup_symbol(callee).is_none())?;
        Some((call.module().root().lookup_inside(callee)?.id(), call.symbol_table()?.body()?.id()))
    };
    while let Some((function, block)) =
        find_ops(module, |op| missing(op).is_some()).first().and_then(|&call| missing(module.op(call)))
    {
        Builder::new(module, InsertPoint::End(block), function).clone_op(function, &mut ValueMap::default());
    }
}

//! A terse layer over inkwell's builder, in which scalars and vectors are built alike.

use std::num::NonZeroU32;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::basic_block::BasicBlock;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicType, BasicTypeEnum, FunctionType, IntType, VectorType};
use inkwell::values::{
    BasicMetadataValueEnum, BasicValue, BasicValueEnum, CallSiteValue, FunctionValue, InstructionOpcode, PhiValue,
    UnnamedAddress,
};
use inkwell::{AddressSpace, FloatPredicate, IntPredicate};

pub(crate) type V<'c> = BasicValueEnum<'c>;
pub(crate) type T<'c> = BasicTypeEnum<'c>;

pub(crate) struct Code<'c> {
    pub context: &'c Context,
    pub module: Module<'c>,
    pub builder: Builder<'c>,
}

/// A block that takes values from each block that jumps to it.
#[derive(Clone)]
pub(crate) struct Join<'c> {
    block: BasicBlock<'c>,
    phis: Vec<PhiValue<'c>>,
}

#[track_caller]
pub(crate) fn built<R>(result: Result<R, BuilderError>) -> R {
    result.expect("verified IR translates to well-typed instructions")
}

/// `None` for a scalar.
pub(crate) fn lane_count(value: V<'_>) -> Option<usize> {
    value.is_vector_value().then(|| value.into_vector_value().get_type().get_size() as usize)
}

pub(crate) fn element_of(ty: T<'_>) -> T<'_> {
    if let T::VectorType(vector) = ty { vector.get_element_type() } else { ty }
}

pub(crate) fn vector_of(element: T<'_>, lanes: usize) -> T<'_> {
    match element {
        T::FloatType(float) => float.vec_type(lanes as u32).into(),
        _ => element.into_int_type().vec_type(lanes as u32).into(),
    }
}

/// `element`, in as many lanes as `like` has.
pub(crate) fn shaped_like<'c>(like: V<'c>, element: impl BasicType<'c>) -> T<'c> {
    let element = element.as_basic_type_enum();
    lane_count(like).map_or(element, |lanes| vector_of(element, lanes))
}

pub(crate) fn int_width(ty: T<'_>) -> u32 {
    element_of(ty).into_int_type().get_bit_width()
}

pub(crate) fn constant_int(value: V<'_>) -> Option<i64> {
    value.into_int_value().get_sign_extended_constant()
}

impl<'c> Code<'c> {
    pub(crate) fn new(context: &'c Context) -> Code<'c> {
        Code { context, module: context.create_module("rilm"), builder: context.create_builder() }
    }

    pub(crate) fn int_type(&self, width: u32) -> IntType<'c> {
        let width = NonZeroU32::new(width).unwrap_or(NonZeroU32::MIN);
        self.context.custom_width_int_type(width).expect("the width has been checked")
    }

    pub(crate) fn index_type(&self) -> T<'c> {
        self.context.i64_type().into()
    }

    pub(crate) fn pointer_type(&self) -> T<'c> {
        self.context.ptr_type(AddressSpace::default()).into()
    }

    pub(crate) fn struct_type(&self, fields: &[T<'c>]) -> T<'c> {
        self.context.struct_type(fields, false).into()
    }

    pub(crate) fn function_type(&self, inputs: &[T<'c>], result: Option<T<'c>>) -> FunctionType<'c> {
        let inputs: Vec<_> = inputs.iter().map(|&ty| ty.into()).collect();
        result.map_or_else(|| self.context.void_type().fn_type(&inputs, false), |ty| ty.fn_type(&inputs, false))
    }

    pub(crate) fn index(&self, value: i64) -> V<'c> {
        self.int(self.index_type(), value)
    }

    pub(crate) fn i32(&self, value: i64) -> V<'c> {
        self.int(self.context.i32_type().into(), value)
    }

    pub(crate) fn bool(&self, value: bool) -> V<'c> {
        self.context.bool_type().const_int(value.into(), false).into()
    }

    /// The integer, in every lane of the type.
    pub(crate) fn int(&self, ty: T<'c>, value: i64) -> V<'c> {
        let words = [value as u64, (value >> 63) as u64];
        let scalar = element_of(ty).into_int_type().const_int_arbitrary_precision(&words).into();
        if let T::VectorType(vector) = ty { self.splat(scalar, vector.get_size() as usize) } else { scalar }
    }

    /// A constant vector of integers.
    pub(crate) fn ints(&self, element: T<'c>, values: impl IntoIterator<Item = i64>) -> V<'c> {
        VectorType::const_vector(&values.into_iter().map(|value| self.int(element, value)).collect::<Vec<_>>()).into()
    }

    /// A C string.
    pub(crate) fn text(&self, text: impl AsRef<[u8]>) -> V<'c> {
        let bytes = self.context.const_string(text.as_ref(), true);
        let global = self.module.add_global(bytes.get_type(), None, "text");
        global.set_initializer(&bytes);
        global.set_constant(true);
        global.set_linkage(Linkage::Private);
        global.set_unnamed_address(UnnamedAddress::Global);
        global.as_pointer_value().into()
    }

    pub(crate) fn binary(&self, opcode: InstructionOpcode, a: V<'c>, b: V<'c>) -> V<'c> {
        built(self.builder.build_binop(opcode, a, b, ""))
    }

    /// `a opcode b` for an integer constant `b`.
    pub(crate) fn with_int(&self, opcode: InstructionOpcode, a: V<'c>, b: i64) -> V<'c> {
        self.binary(opcode, a, self.int(a.get_type(), b))
    }

    /// The sum of two scalar indices.
    pub(crate) fn add(&self, a: V<'c>, b: V<'c>) -> V<'c> {
        match (constant_int(a), constant_int(b)) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => self.binary(InstructionOpcode::Add, a, b),
        }
    }

    /// The product of two scalar indices.
    pub(crate) fn mul(&self, a: V<'c>, b: V<'c>) -> V<'c> {
        match (constant_int(a), constant_int(b)) {
            (Some(1), _) | (_, Some(0)) => b,
            (_, Some(1)) | (Some(0), _) => a,
            _ => self.binary(InstructionOpcode::Mul, a, b),
        }
    }

    pub(crate) fn cast(&self, opcode: InstructionOpcode, value: V<'c>, to: T<'c>) -> V<'c> {
        if value.get_type() == to { value } else { built(self.builder.build_cast(opcode, value, to, "")) }
    }

    pub(crate) fn bitcast(&self, value: V<'c>, element: impl BasicType<'c>) -> V<'c> {
        self.cast(InstructionOpcode::BitCast, value, shaped_like(value, element))
    }

    /// Extends or truncates each integer.
    pub(crate) fn resize(&self, value: V<'c>, width: u32, signed: bool) -> V<'c> {
        let extend = if signed { InstructionOpcode::SExt } else { InstructionOpcode::ZExt };
        let opcode = if width < int_width(value.get_type()) { InstructionOpcode::Trunc } else { extend };
        self.cast(opcode, value, shaped_like(value, self.int_type(width)))
    }

    pub(crate) fn compare(&self, predicate: IntPredicate, a: V<'c>, b: V<'c>) -> V<'c> {
        match a {
            V::VectorValue(a) => built(self.builder.build_int_compare(predicate, a, b.into_vector_value(), "")).into(),
            _ => built(self.builder.build_int_compare(predicate, a.into_int_value(), b.into_int_value(), "")).into(),
        }
    }

    pub(crate) fn compare_with(&self, predicate: IntPredicate, a: V<'c>, b: i64) -> V<'c> {
        self.compare(predicate, a, self.int(a.get_type(), b))
    }

    pub(crate) fn compare_floats(&self, predicate: FloatPredicate, a: V<'c>, b: V<'c>) -> V<'c> {
        let builder = &self.builder;
        match a {
            V::VectorValue(a) => built(builder.build_float_compare(predicate, a, b.into_vector_value(), "")).into(),
            _ => built(builder.build_float_compare(predicate, a.into_float_value(), b.into_float_value(), "")).into(),
        }
    }

    pub(crate) fn negate(&self, value: V<'c>) -> V<'c> {
        match value {
            V::VectorValue(vector) => built(self.builder.build_float_neg(vector, "")).into(),
            _ => built(self.builder.build_float_neg(value.into_float_value(), "")).into(),
        }
    }

    pub(crate) fn select(&self, condition: V<'c>, a: V<'c>, b: V<'c>) -> V<'c> {
        built(match condition {
            V::VectorValue(lanes) => self.builder.build_select(lanes, a, b, ""),
            _ => self.builder.build_select(condition.into_int_value(), a, b, ""),
        })
    }

    pub(crate) fn lane(&self, vector: V<'c>, index: V<'c>) -> V<'c> {
        built(self.builder.build_extract_element(vector.into_vector_value(), index.into_int_value(), ""))
    }

    pub(crate) fn with_lane(&self, vector: V<'c>, index: V<'c>, element: V<'c>) -> V<'c> {
        built(self.builder.build_insert_element(vector.into_vector_value(), element, index.into_int_value(), "")).into()
    }

    pub(crate) fn vector(&self, elements: &[V<'c>]) -> V<'c> {
        let empty = vector_of(elements[0].get_type(), elements.len()).into_vector_type().get_poison().into();
        (0..).zip(elements).fold(empty, |vector, (index, &element)| self.with_lane(vector, self.index(index), element))
    }

    pub(crate) fn splat(&self, scalar: V<'c>, lanes: usize) -> V<'c> {
        let empty = vector_of(scalar.get_type(), lanes).into_vector_type().get_poison().into();
        self.pick(self.with_lane(empty, self.index(0), scalar), std::iter::repeat_n(0, lanes))
    }

    /// The vector of these lanes.
    pub(crate) fn pick(&self, vector: V<'c>, lanes: impl IntoIterator<Item = i64>) -> V<'c> {
        self.shuffle(vector, vector.into_vector_value().get_type().get_poison().into(), lanes)
    }

    /// Picks among the lanes of `a` followed by those of `b`. A negative lane is poison.
    pub(crate) fn shuffle(&self, a: V<'c>, b: V<'c>, lanes: impl IntoIterator<Item = i64>) -> V<'c> {
        let [a_count, b_count] = [a, b].map(|vector| lane_count(vector).unwrap_or(1) as i64);
        let common = a_count.max(b_count);
        let pad = |vector, count| match count == common {
            true => vector,
            false => {
                self.pick(vector, (0..common).map(|lane| if lane < count { lane } else { -1 }).collect::<Vec<_>>())
            }
        };
        let position = |lane: i64| match lane {
            ..0 => self.context.i32_type().get_poison().into(),
            _ => self.i32(if lane < a_count { lane } else { lane - a_count + common }),
        };
        let mask = VectorType::const_vector(&lanes.into_iter().map(position).collect::<Vec<V<'c>>>());
        let (a, b) = (pad(a, a_count).into_vector_value(), pad(b, b_count).into_vector_value());
        built(self.builder.build_shuffle_vector(a, b, mask, "")).into()
    }

    pub(crate) fn pack(&self, fields: &[V<'c>]) -> V<'c> {
        let types: Vec<_> = fields.iter().map(V::get_type).collect();
        let empty = self.context.struct_type(&types, false).get_poison();
        let insert = |whole, (index, &field): (u32, &V<'c>)| {
            built(self.builder.build_insert_value(whole, field, index, "")).into_struct_value()
        };
        (0..).zip(fields).fold(empty, insert).into()
    }

    pub(crate) fn unpack(&self, whole: V<'c>) -> Vec<V<'c>> {
        let whole = whole.into_struct_value();
        (0..whole.get_type().count_fields()).map(|at| built(self.builder.build_extract_value(whole, at, ""))).collect()
    }

    /// `pointer + index * bytes`. For a vector of indices, the result is a vector of pointers.
    pub(crate) fn offset(&self, pointer: V<'c>, index: V<'c>, bytes: usize) -> V<'c> {
        use inkwell::llvm_sys::core::LLVMBuildGEP2;
        use inkwell::types::AsTypeRef;
        use inkwell::values::AsValueRef;
        let step = self.context.i8_type().array_type(bytes as u32).as_type_ref();
        let (builder, mut index) = (self.builder.as_mut_ptr(), index.as_value_ref());
        // SAFETY: an array type takes one index; inkwell's own method takes no vector for it.
        unsafe { V::new(LLVMBuildGEP2(builder, step, pointer.as_value_ref(), &mut index, 1, c"".as_ptr())) }
    }

    /// Assumes no alignment.
    pub(crate) fn load(&self, ty: T<'c>, pointer: V<'c>) -> V<'c> {
        let value = built(self.builder.build_load(ty, pointer.into_pointer_value(), ""));
        value.as_instruction_value().and_then(|load| load.set_alignment(1).ok()).expect("a load has an alignment");
        value
    }

    pub(crate) fn store(&self, value: V<'c>, pointer: V<'c>) {
        let store = built(self.builder.build_store(pointer.into_pointer_value(), value));
        store.set_alignment(1).expect("a store has an alignment");
    }

    pub(crate) fn copy_bytes(&self, target: V<'c>, source: V<'c>, count: V<'c>) {
        let (target, source) = (target.into_pointer_value(), source.into_pointer_value());
        built(self.builder.build_memcpy(target, 1, source, 1, count.into_int_value()));
    }

    /// Room on the stack, reserved once for each call of the function.
    pub(crate) fn slot(&self, ty: T<'c>) -> V<'c> {
        let entry = self.function().get_first_basic_block().expect("the function has been begun");
        let builder = self.context.create_builder();
        match entry.get_first_instruction() {
            Some(first) => builder.position_before(&first),
            None => builder.position_at_end(entry),
        }
        built(builder.build_alloca(ty, "")).into()
    }

    /// Room on the stack, reserved each time that this point is reached.
    pub(crate) fn dynamic_slot(&self, bytes: V<'c>) -> V<'c> {
        built(self.builder.build_array_alloca(self.context.i8_type(), bytes.into_int_value(), "")).into()
    }

    /// The address of a copy on the stack.
    pub(crate) fn spill(&self, value: V<'c>) -> V<'c> {
        let slot = self.slot(value.get_type());
        self.store(value, slot);
        slot
    }

    pub(crate) fn call(&self, ty: FunctionType<'c>, callee: V<'c>, arguments: &[V<'c>]) -> CallSiteValue<'c> {
        let arguments: Vec<BasicMetadataValueEnum<'c>> = arguments.iter().map(|&value| value.into()).collect();
        built(self.builder.build_indirect_call(ty, callee.into_pointer_value(), &arguments, ""))
    }

    pub(crate) fn call_function(&self, function: FunctionValue<'c>, arguments: &[V<'c>]) -> Option<V<'c>> {
        self.call(function.get_type(), address_of(function), arguments).try_as_basic_value().basic()
    }

    /// Calls a function of another library, which is declared on first use.
    pub(crate) fn call_typed(&self, name: &str, ty: FunctionType<'c>, arguments: &[V<'c>]) -> Option<V<'c>> {
        let function = self.module.get_function(name).unwrap_or_else(|| self.module.add_function(name, ty, None));
        self.call(ty, address_of(function), arguments).try_as_basic_value().basic()
    }

    pub(crate) fn call_external(&self, name: &str, arguments: &[V<'c>], result: Option<T<'c>>) -> Option<V<'c>> {
        let inputs: Vec<_> = arguments.iter().map(V::get_type).collect();
        self.call_typed(name, self.function_type(&inputs, result), arguments)
    }

    /// Calls the intrinsic `llvm.NAME` in its version for these types.
    pub(crate) fn intrinsic(&self, name: &str, overloads: &[T<'c>], arguments: &[V<'c>]) -> Option<V<'c>> {
        let function =
            Intrinsic::find(&format!("llvm.{name}")).and_then(|it| it.get_declaration(&self.module, overloads));
        self.call_function(function.expect("LLVM has this intrinsic"), arguments)
    }

    /// Calls an intrinsic that is overloaded on its first argument and has a result.
    pub(crate) fn apply(&self, name: &str, arguments: &[V<'c>]) -> V<'c> {
        self.intrinsic(name, &[arguments[0].get_type()], arguments).expect("the intrinsic has a result")
    }

    pub(crate) fn mark(&self, function: FunctionValue<'c>, attribute: &str) {
        let attribute = self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(attribute), 0);
        function.add_attribute(AttributeLoc::Function, attribute);
    }

    /// Starts the body of a function, and returns its parameters.
    pub(crate) fn begin(&self, function: FunctionValue<'c>) -> Vec<V<'c>> {
        self.mark(function, "nounwind");
        self.builder.position_at_end(self.context.append_basic_block(function, ""));
        function.get_params()
    }

    pub(crate) fn finish(&self, result: Option<V<'c>>) {
        built(self.builder.build_return(result.as_ref().map(|value| value as &dyn BasicValue<'c>)));
    }

    pub(crate) fn here(&self) -> BasicBlock<'c> {
        self.builder.get_insert_block().expect("a function has been begun")
    }

    pub(crate) fn function(&self) -> FunctionValue<'c> {
        self.here().get_parent().expect("a block is in a function")
    }

    pub(crate) fn new_block(&self) -> BasicBlock<'c> {
        self.context.append_basic_block(self.function(), "")
    }

    pub(crate) fn resume(&self, block: BasicBlock<'c>) {
        self.builder.position_at_end(block);
    }

    pub(crate) fn join(&self, types: &[T<'c>]) -> Join<'c> {
        let (here, block) = (self.here(), self.new_block());
        self.resume(block);
        let phis = types.iter().map(|&ty| built(self.builder.build_phi(ty, ""))).collect();
        self.resume(here);
        Join { block, phis }
    }

    pub(crate) fn jump(&self, join: &Join<'c>, values: &[V<'c>]) {
        for (phi, value) in join.phis.iter().zip(values) {
            phi.add_incoming(&[(value, self.here())]);
        }
        built(self.builder.build_unconditional_branch(join.block));
    }

    /// Goes on in the join, and returns the values that it was given.
    pub(crate) fn enter(&self, join: &Join<'c>) -> Vec<V<'c>> {
        self.resume(join.block);
        join.phis.iter().map(|phi| phi.as_basic_value()).collect()
    }

    /// Goes on where the condition holds, and returns the empty block that runs where it does not.
    pub(crate) fn branch(&self, condition: V<'c>) -> BasicBlock<'c> {
        let (then, otherwise) = (self.new_block(), self.new_block());
        built(self.builder.build_conditional_branch(condition.into_int_value(), then, otherwise));
        self.resume(then);
        otherwise
    }

    /// [`Code::branch`] on a condition that seldom holds.
    pub(crate) fn unlikely_branch(&self, condition: V<'c>) -> BasicBlock<'c> {
        let (before, otherwise) = (self.here(), self.branch(condition));
        let [rare, usual] = [1, 2000].map(|weight| self.context.i32_type().const_int(weight, false).into());
        let weights = self.context.metadata_node(&[self.context.metadata_string("branch_weights").into(), rare, usual]);
        let marked =
            before.get_terminator().map(|branch| branch.set_metadata(weights, self.context.get_kind_id("prof")));
        debug_assert!(matches!(marked, Some(Ok(()))));
        otherwise
    }
}

pub(crate) fn address_of(function: FunctionValue<'_>) -> V<'_> {
    function.as_global_value().as_pointer_value().into()
}

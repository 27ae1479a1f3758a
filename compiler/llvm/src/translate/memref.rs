//! Memrefs: allocation, access and views.

use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;
use inkwell::types::BasicType;
use inkwell::values::InstructionOpcode::{And, PtrToInt, Sub};
use inkwell::values::{BasicValue, FastMathFlags};
use rilm_dialects::memref::subview_dropped_dims;
use rilm_dialects::shaped::{Index, Slice, mixed_list, reassociation};
use rilm_ir::{Attr, DYNAMIC, Op, Result, Type, Value};

use super::code::{Code, V, built, constant_int};
use super::types::element_bytes;
use super::{Translator, unsupported};

/// Of every buffer that generated code makes: a cache line.
pub(crate) const ALIGNMENT: i64 = 64;
pub(crate) const LARGEST_ALLOCA: i64 = 64 << 20;

/// The fields of a ranked descriptor.
#[derive(Clone)]
pub(crate) struct View<'c> {
    pub allocated: V<'c>,
    pub aligned: V<'c>,
    pub offset: V<'c>,
    pub sizes: Vec<V<'c>>,
    pub strides: Vec<V<'c>>,
    pub element_bytes: usize,
}

impl<'c> View<'c> {
    /// Takes the parts as they are, whatever the type says of them.
    pub(crate) fn unchecked(parts: &[V<'c>], element_bytes: usize) -> View<'c> {
        let (sizes, strides) = parts[3..].split_at((parts.len() - 3) / 2);
        let (sizes, strides) = (sizes.to_vec(), strides.to_vec());
        View { allocated: parts[0], aligned: parts[1], offset: parts[2], sizes, strides, element_bytes }
    }

    pub(crate) fn parts(&self) -> Vec<V<'c>> {
        [&[self.allocated, self.aligned, self.offset], &self.sizes[..], &self.strides].concat()
    }
}

impl<'c> Code<'c> {
    /// Reads the parts of a ranked memref, with constants for all that its type fixes.
    pub(crate) fn view(&self, ty: Type, parts: &[V<'c>]) -> View<'c> {
        let mut view = View::unchecked(parts, element_bytes(ty.element()));
        let fix = |part: &mut V<'c>, known: i64| *part = if known == DYNAMIC { *part } else { self.index(known) };
        let (strides, offset) = ty.strides_and_offset().expect("the layout has been checked");
        fix(&mut view.offset, offset);
        view.sizes.iter_mut().zip(ty.shape()).for_each(|(part, &size)| fix(part, size));
        view.strides.iter_mut().zip(strides).for_each(|(part, stride)| fix(part, stride));
        if ty.layout().is_none() {
            view.strides = self.row_major_strides(&view.sizes, self.index(1));
        }
        view
    }

    fn row_major_strides(&self, sizes: &[V<'c>], innermost: V<'c>) -> Vec<V<'c>> {
        let mut strides = vec![innermost; sizes.len()];
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.mul(strides[dim], sizes[dim]);
        }
        strides
    }

    /// The parts of a row-major memref.
    fn contiguous(&self, allocated: V<'c>, aligned: V<'c>, sizes: &[V<'c>]) -> Vec<V<'c>> {
        [&[allocated, aligned, self.index(0)], sizes, &self.row_major_strides(sizes, self.index(1))].concat()
    }

    pub(crate) fn product(&self, factors: &[V<'c>]) -> V<'c> {
        factors.iter().fold(self.index(1), |product, &factor| self.mul(product, factor))
    }

    fn linear_index(&self, view: &View<'c>, indices: &[V<'c>]) -> V<'c> {
        indices
            .iter()
            .zip(&view.strides)
            .fold(view.offset, |sum, (&index, &stride)| self.add(sum, self.mul(index, stride)))
    }

    /// Indices that are left out are zero.
    pub(crate) fn address(&self, view: &View<'c>, indices: &[V<'c>]) -> V<'c> {
        self.offset(view.aligned, self.linear_index(view, indices), view.element_bytes)
    }

    pub(crate) fn malloc(&self, bytes: V<'c>) -> V<'c> {
        self.call_external("malloc", &[bytes], Some(self.pointer_type())).expect("malloc has a result")
    }

    pub(crate) fn is_not_null(&self, pointer: V<'c>) -> V<'c> {
        built(self.builder.build_is_not_null(pointer.into_pointer_value(), "")).into()
    }

    /// Saturates, so that a size which is negative or too large makes the allocation fail.
    fn byte_count(&self, sizes: &[V<'c>], element: Type) -> V<'c> {
        let times = |a: V<'c>, &b: &V<'c>| match (constant_int(a), constant_int(b)) {
            (Some(a), Some(b)) => self.index((a as u64).saturating_mul(b as u64) as i64),
            _ => {
                let product = self.unpack(self.apply("umul.with.overflow", &[a, b]));
                self.select(product[1], self.index(-1), product[0])
            }
        };
        sizes.iter().fold(self.index(element_bytes(element) as i64), times)
    }
}

impl<'m, 'c> Translator<'m, 'c> {
    pub(super) fn view(&self, memref: Value<'_>) -> View<'c> {
        self.code.view(memref.ty(), self.parts(memref))
    }

    pub(super) fn mixed(&self, list: &[Index]) -> Vec<V<'c>> {
        let entry =
            |entry: &Index| entry.as_value().map_or(self.code.index(entry.or_dynamic()), |id| self.values[&id][0]);
        list.iter().map(entry).collect()
    }

    /// The address that an op's memref operand and its `indices` give.
    pub(super) fn accessed(&self, op: Op<'_>, memref: &str) -> V<'c> {
        self.code.address(&self.view(op.value(memref)), &self.all_parts(op.values("indices")))
    }

    pub(super) fn memref(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let code = &self.code;
        let name = &op.name()["memref.".len()..];
        Ok(match name {
            "load" => code.load_value(op.result(0).ty(), self.accessed(op, "memref")),
            "store" => {
                code.store_value(op.type_of("value"), self.parts(op.value("value")), self.accessed(op, "memref"));
                Vec::new()
            }
            "alloc" | "alloca" | "realloc" => self.allocation(op).ok_or_else(|| unsupported(op))?,
            "dealloc" => {
                code.call_external("free", &self.pointers(op.operand(0))[..1], None);
                Vec::new()
            }
            "alloca_scope" => {
                let stack = code.intrinsic("stacksave", &[code.pointer_type()], &[]).expect("it has a result");
                let results = self.execute_region(op)?;
                self.code.intrinsic("stackrestore", &[stack.get_type()], &[stack]);
                results
            }
            "get_global" => {
                let global = op.attr("name").and_then(|name| op.lookup_symbol(name)).ok_or_else(|| unsupported(op))?;
                // Nothing was allocated, so a caller's `free` does no harm.
                code.contiguous(
                    code.pointer_type().const_zero(),
                    self.global_elements(global, op)?,
                    &self.sizes(op.result(0).ty(), &[]),
                )
            }
            "prefetch" => {
                let flag = |name| code.i32(op.int_attr(name).unwrap_or(0));
                let arguments =
                    [self.accessed(op, "memref"), flag("isWrite"), flag("localityHint"), flag("isDataCache")];
                code.intrinsic("prefetch", &[code.pointer_type()], &arguments);
                Vec::new()
            }
            "atomic_rmw" | "generic_atomic_rmw" => self.read_modify_write(op)?,
            _ => self.metadata(op, name).or_else(|| self.derived_view(op, name)).ok_or_else(|| unsupported(op))?,
        })
    }

    /// The allocated and the aligned pointer of any memref.
    fn pointers(&self, memref: Value<'_>) -> [V<'c>; 2] {
        let (code, parts) = (&self.code, self.parts(memref));
        let field = |index| code.load(code.pointer_type(), code.offset(parts[1], code.index(index), 8));
        if memref.ty().has_rank() { [parts[0], parts[1]] } else { [field(0), field(1)] }
    }

    fn sizes(&self, ty: Type, mut dynamic: &[V<'c>]) -> Vec<V<'c>> {
        let size = |&size: &i64| match size {
            DYNAMIC => *dynamic.split_off_first().expect("each dynamic size has an operand"),
            _ => self.code.index(size),
        };
        ty.shape().iter().map(size).collect()
    }

    fn allocation(&self, op: Op<'_>) -> Option<Vec<V<'c>>> {
        let (code, ty) = (&self.code, op.result(0).ty());
        let dynamic = if op.is("memref.realloc") { "dynamicResultSize" } else { "dynamicSizes" };
        let sizes = self.sizes(ty, &self.all_parts(op.values(dynamic)));
        let bytes = code.byte_count(
            &match ty.layout() {
                Some(_) => vec![code.index(strided_extent(ty)?)],
                None => sizes.clone(),
            },
            ty.element(),
        );
        let alignment = op.int_attr("alignment").unwrap_or(0).max(ALIGNMENT);
        if op.is("memref.alloca") {
            // Without probes, a large buffer could reach past the page that guards the stack.
            let probes = code.context.create_string_attribute("probe-stack", "inline-asm");
            code.function().add_attribute(AttributeLoc::Function, probes);
            let slot = match constant_int(bytes).filter(|bytes| (0..=LARGEST_ALLOCA).contains(bytes)) {
                Some(bytes) => code.slot(code.context.i8_type().array_type(bytes as u32).as_basic_type_enum()),
                None => {
                    self.require(code.compare_with(IntPredicate::ULE, bytes, LARGEST_ALLOCA), || self.fail(op));
                    code.dynamic_slot(bytes)
                }
            };
            slot.as_instruction_value()?.set_alignment(u32::try_from(alignment).ok()?).ok()?;
            return Some(code.view(ty, &code.contiguous(slot, slot, &sizes)).parts());
        }
        let allocated = code.malloc(code.apply("uadd.sat", &[bytes, code.index(alignment)]));
        self.require(code.is_not_null(allocated), || self.fail(op));
        let negated = code.binary(Sub, code.index(0), code.cast(PtrToInt, allocated, code.index_type()));
        let aligned = code.offset(allocated, code.with_int(And, negated, alignment - 1), 1);
        if op.is("memref.realloc") {
            let old = self.view(op.operand(0));
            code.copy_bytes(
                aligned,
                old.aligned,
                code.apply("umin", &[bytes, code.byte_count(&old.sizes, ty.element())]),
            );
            code.call_external("free", &[old.allocated], None);
        }
        Some(code.view(ty, &code.contiguous(allocated, aligned, &sizes)).parts())
    }

    /// Only loops without these ops are given to threads, so a plain load and store will do.
    fn read_modify_write(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let (ty, address) = (op.result(0).ty(), self.accessed(op, "memref"));
        let old = self.code.load_value(ty, address);
        if op.is("memref.generic_atomic_rmw") {
            let new = self.inline(op.region(0), &old)?;
            self.code.store_value(ty, &new, address);
            return Ok(new);
        }
        let (kind, value) = (op.enum_attr("kind").unwrap_or_default(), self.operand(op, "value"));
        let name = if kind.ends_with(['s', 'u']) { format!("{kind}i") } else { kind.to_owned() };
        let combined = || self.code.compute(&name, ty, &[old[0], value], FastMathFlags::empty());
        let new = if kind == "assign" { value } else { combined().ok_or_else(|| unsupported(op))? };
        self.code.store_value(ty, &[new], address);
        Ok(old)
    }

    fn metadata(&self, op: Op<'_>, name: &str) -> Option<Vec<V<'c>>> {
        let (code, source) = (&self.code, op.operands().first()?);
        let (ty, parts) = (source.ty(), self.parts(source));
        Some(match name {
            "rank" => vec![if ty.has_rank() { code.index(ty.rank() as i64) } else { parts[0] }],
            "dim" if ty.has_rank() => {
                let (index, sizes) = (self.operand(op, "index"), self.view(source).sizes);
                let choose =
                    |other, (dim, size)| code.select(code.compare_with(IntPredicate::EQ, index, dim), size, other);
                let known = constant_int(index).and_then(|dim| sizes.get(dim as usize).copied());
                vec![known.unwrap_or_else(|| (0..).zip(sizes).fold(code.index(0), choose))]
            }
            "dim" => {
                let field = code.add(self.operand(op, "index"), code.index(3));
                vec![code.load(code.index_type(), code.offset(parts[1], field, 8))]
            }
            "extract_aligned_pointer_as_index" => {
                vec![code.cast(PtrToInt, self.pointers(source)[1], code.index_type())]
            }
            "extract_strided_metadata" => {
                let parts = self.view(source).parts();
                [&code.contiguous(parts[0], parts[1], &[]), &parts[2..]].concat()
            }
            _ => return None,
        })
    }

    fn derived_view(&self, op: Op<'_>, name: &str) -> Option<Vec<V<'c>>> {
        let (code, source, ty) = (&self.code, op.operands().first()?, op.results().first()?.ty());
        Some(match name {
            "assume_alignment" | "distinct_objects" | "memory_space_cast" => self.all_parts(op.operands()),
            "cast" => match (source.ty().has_rank(), ty.has_rank()) {
                (true, true) => self.view(source).parts(),
                (true, false) => {
                    vec![code.index(source.ty().rank() as i64), code.spill(code.pack(&self.view(source).parts()))]
                }
                (false, true) => code.load_value(ty, self.parts(source)[1]),
                (false, false) => self.parts(source).to_vec(),
            },
            "reinterpret_cast" => {
                let Slice { offsets, sizes, strides } = Slice::of(op);
                [self.pointers(source).to_vec(), self.mixed(&[offsets, sizes, strides].concat())].concat()
            }
            "view" => {
                let [allocated, aligned] = self.pointers(source);
                let shifted = code.offset(aligned, self.operand(op, "byte_shift"), 1);
                code.contiguous(allocated, shifted, &self.sizes(ty, &self.all_parts(op.values("sizes"))))
            }
            "reshape" if ty.has_rank() => {
                let ([allocated, aligned], shape) = (self.pointers(source), op.value("shape"));
                let size =
                    |dim| code.load_value(shape.ty().element(), code.address(&self.view(shape), &[code.index(dim)]))[0];
                let sizes: Vec<_> = (0..ty.rank() as i64).map(|dim| code.resize(size(dim), 64, true)).collect();
                code.contiguous(allocated, aligned, &sizes)
            }
            "subview" | "expand_shape" | "collapse_shape" | "transpose" => {
                self.restrided(op, name, self.view(source))?.parts()
            }
            _ => return None,
        })
    }

    fn restrided(&self, op: Op<'_>, name: &str, source: View<'c>) -> Option<View<'c>> {
        let (code, mut offset) = (&self.code, source.offset);
        let (sizes, strides): (Vec<_>, Vec<_>) = match name {
            "subview" => {
                let (slice, dropped) = (Slice::of(op), subview_dropped_dims(op)?);
                offset = code.linear_index(&source, &self.mixed(&slice.offsets));
                let (sizes, steps) = (self.mixed(&slice.sizes), self.mixed(&slice.strides));
                let kept = (0..dropped.len()).filter(|&dim| !dropped[dim]);
                kept.map(|dim| (sizes[dim], code.mul(steps[dim], source.strides[dim]))).unzip()
            }
            "transpose" => {
                let order =
                    op.attr("permutation").and_then(Attr::as_affine_map)?.results.iter().filter_map(|dim| dim.as_dim());
                order.map(|dim| (source.sizes[dim], source.strides[dim])).unzip()
            }
            "expand_shape" => {
                let sizes = self.mixed(&mixed_list(op, "static_output_shape", "output_shape"));
                let groups = reassociation(op).into_iter().zip(&source.strides);
                let mut strides: Vec<_> =
                    groups.flat_map(|(group, &stride)| code.row_major_strides(&sizes[group], stride)).collect();
                strides.resize(sizes.len(), code.index(1));
                (sizes, strides)
            }
            _ => {
                // The stride of a dimension of size one means nothing.
                let innermost = |outer, dim: usize| {
                    code.select(code.compare_with(IntPredicate::EQ, source.sizes[dim], 1), outer, source.strides[dim])
                };
                let collapse = |group: std::ops::Range<usize>| {
                    (
                        code.product(&source.sizes[group.clone()]),
                        group.clone().skip(1).fold(source.strides[group.start], innermost),
                    )
                };
                reassociation(op).into_iter().map(collapse).unzip()
            }
        };
        Some(View { offset, sizes, strides, ..source })
    }
}

/// The elements that a buffer needs for a static strided layout.
fn strided_extent(ty: Type) -> Option<i64> {
    let (strides, offset) = ty.strides_and_offset()?;
    let is_known = ty.has_static_shape() && offset >= 0 && strides.iter().all(|&stride| stride >= 0);
    let reach = |end: i64, (&size, &stride): (&i64, &i64)| end.checked_add((size - 1).max(0).checked_mul(stride)?);
    ty.shape().iter().zip(&strides).try_fold(offset.checked_add(1)?, reach).filter(|_| is_known)
}

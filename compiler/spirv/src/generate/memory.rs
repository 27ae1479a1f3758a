//! Loads and stores. A buffer is read and written in words, whatever its elements are, so that a device needs no narrow
//! storage. On Vulkan an element that is part of a word is stored with atomic operations.

use rilm_ir::{Op, Result, Type, Value, storage_bytes};
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op as Opcode, Scope, StorageClass, Word};

use super::number::{Kind, Number, Scalar};
use super::{Api, Generator};
use crate::assembly::{ids, literal};

#[derive(Clone, Copy)]
pub(crate) enum Buffer {
    Binding {
        binding: u32,
        is_written: bool,
    },
    /// A pointer to words.
    Pointer(Word),
    Shared(Word),
}

/// A binding, declared as an array of groups of so many words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct View {
    binding: u32,
    is_written: bool,
    words: u32,
}

/// The elements that a load or a store touches.
struct Place {
    buffer: Buffer,
    index: Number,
    kind: Kind,
    /// Of one element of the buffer, and of one lane of the value.
    element_bytes: u32,
    lane_bytes: u32,
}

impl Place {
    fn bytes(&self) -> u32 {
        self.lane_bytes * self.kind.lanes
    }

    /// What one instruction moves.
    fn unit(&self) -> Kind {
        Kind { lanes: (self.bytes() / 4).clamp(1, 4), ..Kind::WORD }
    }
}

/// A bool has no size in memory.
fn shared_kind(kind: Kind) -> Kind {
    if kind.scalar == Scalar::Bool { kind.with(Scalar::Int(32)) } else { kind }
}

impl<'m> Generator<'m> {
    pub(super) fn shared_array(&mut self, ty: Type) -> Result<Buffer> {
        let (element, length) = (self.ty(shared_kind(self.kind(ty.element())?)), self.out.u32(ty.shape()[0] as u32));
        let array = self.out.unique(Opcode::TypeArray, None, ids(&[element, length]));
        Ok(Buffer::Shared(self.out.variable(StorageClass::Workgroup, array)))
    }

    fn place(&self, op: Op<'m>, memref: Value<'_>, value: Type) -> Result<Place> {
        let (kind, element) = (self.kind(value)?, memref.ty().element());
        let lane_bytes =
            storage_bytes(element.complex_part().unwrap_or(element)).filter(|bytes| bytes.is_power_of_two());
        let (Some(&buffer), Some(lane_bytes)) = (self.buffers.get(&memref.id()), lane_bytes) else {
            return Err(self.unsupported(op, Some(memref.ty())));
        };
        let element_bytes = lane_bytes as u32 * if element.complex_part().is_some() { 2 } else { 1 };
        Ok(Place {
            buffer,
            index: self.get(op.values("indices").at(0))?,
            kind,
            element_bytes,
            lane_bytes: lane_bytes as u32,
        })
    }

    pub(super) fn load(&mut self, op: Op<'m>) -> Result<Number> {
        let place = self.place(op, op.operand(0), op.result(0).ty())?;
        if let Buffer::Shared(array) = place.buffer {
            let (kind, pointer) = (shared_kind(place.kind), self.shared_element(array, &place));
            let value = self.read(pointer, kind);
            return Ok(if kind == place.kind { value } else { self.of_bits(value, place.kind) });
        }
        let words = match (place.bytes(), place.buffer) {
            (1 | 2, Buffer::Pointer(start)) => {
                let (pointer, ty) = self.narrow_pointer(start, &place);
                let narrow = Number { id: self.out.value(Opcode::Load, ty, ids(&[pointer])), kind: Kind::WORD };
                vec![self.make(Opcode::UConvert, Kind::WORD, &[narrow])]
            }
            (1 | 2, _) => {
                let (pointer, shift) = (self.unit_pointer(&place, 0), self.shift_in_word(&place));
                let word = self.read(pointer, Kind::WORD);
                vec![self.binary(Opcode::ShiftRightLogical, word, shift)]
            }
            (bytes, _) => {
                let unit = |unit| {
                    let pointer = self.unit_pointer(&place, unit);
                    let words = self.read(pointer, place.unit());
                    self.split(words)
                };
                (0..bytes.div_ceil(16)).flat_map(unit).collect()
            }
        };
        Ok(self.unpack(&words, place.kind, place.lane_bytes))
    }

    pub(super) fn store(&mut self, op: Op<'m>) -> Result {
        let (value, place) = (self.get(op.operand(0))?, self.place(op, op.operand(1), op.operand(0).ty())?);
        if let Buffer::Shared(array) = place.buffer {
            let value = if shared_kind(value.kind) == value.kind { value } else { self.bits_of(value) };
            let pointer = self.shared_element(array, &place);
            self.out.emit(Opcode::Store, ids(&[pointer, value.id]));
            return Ok(());
        }
        let words = self.pack(value, place.lane_bytes);
        match (place.bytes(), place.buffer) {
            (1 | 2, Buffer::Pointer(start)) => {
                let (pointer, ty) = self.narrow_pointer(start, &place);
                let narrow = self.out.value(Opcode::UConvert, ty, ids(&[words[0].id]));
                self.out.emit(Opcode::Store, ids(&[pointer, narrow]));
            }
            (1 | 2, _) => self.store_part_of_word(&place, words[0]),
            _ => {
                for (unit, words) in words.chunks(4).enumerate() {
                    let (pointer, words) = (self.unit_pointer(&place, unit as u32), self.join(words));
                    self.out.emit(Opcode::Store, ids(&[pointer, words.id]));
                }
            }
        }
        Ok(())
    }

    /// Other threads may be storing to the rest of the word.
    fn store_part_of_word(&mut self, place: &Place, bits: Number) {
        let (pointer, shift) = (self.unit_pointer(place, 0), self.shift_in_word(place));
        let ones = self.splat(Kind::WORD, (1 << (8 * place.bytes())) - 1);
        let [own, bits] = [ones, bits].map(|it| self.binary(Opcode::ShiftLeftLogical, it, shift));
        let (others, ty) = (self.make(Opcode::Not, Kind::WORD, &[own]), self.ty(Kind::WORD));
        let (scope, relaxed) = (self.out.u32(Scope::Device as u32), self.out.u32(0));
        for (opcode, operand) in [(Opcode::AtomicAnd, others), (Opcode::AtomicOr, bits)] {
            self.out.value(opcode, ty, ids(&[pointer, scope, relaxed, operand.id]));
        }
    }

    pub(super) fn read(&mut self, pointer: Word, kind: Kind) -> Number {
        let ty = self.ty(kind);
        Number { id: self.out.value(Opcode::Load, ty, ids(&[pointer])), kind }
    }

    fn shared_element(&mut self, array: Word, place: &Place) -> Word {
        let element = self.ty(shared_kind(place.kind));
        let ty = self.out.pointer_type(StorageClass::Workgroup, element);
        self.out.value(Opcode::AccessChain, ty, ids(&[array, place.index.id]))
    }

    fn shift_in_word(&mut self, place: &Place) -> Number {
        let index = self.wrapped(place.index, Kind::WORD);
        let position = self.with_bits(Opcode::BitwiseAnd, index, (4 / place.element_bytes - 1).into());
        self.with_bits(Opcode::IMul, position, (8 * place.element_bytes).into())
    }

    /// A pointer to an element of one or two bytes, and the element's type.
    fn narrow_pointer(&mut self, start: Word, place: &Place) -> (Word, Word) {
        let env = self.out.env.take();
        let element = self.out.int_type(8 * place.bytes(), false);
        self.out.env = env;
        (self.element_of(start, element, place.index), element)
    }

    fn element_of(&mut self, start: Word, element: Word, index: Number) -> Word {
        let (ty, word) = (self.out.pointer_type(StorageClass::CrossWorkgroup, element), self.ty(Kind::WORD));
        let start = if element == word { start } else { self.out.value(Opcode::Bitcast, ty, ids(&[start])) };
        self.out.value(Opcode::InBoundsPtrAccessChain, ty, ids(&[start, index.id]))
    }

    /// A pointer to the unit that holds the place's first element, or to a later one.
    fn unit_pointer(&mut self, place: &Place, later: u32) -> Word {
        let (unit, mut index) = (self.ty(place.unit()), place.index);
        for (opcode, by) in
            [(Opcode::ShiftRightLogical, (4 * place.unit().lanes / place.element_bytes).ilog2()), (Opcode::IAdd, later)]
        {
            index = if by == 0 { index } else { self.with_bits(opcode, index, by.into()) };
        }
        match place.buffer {
            Buffer::Binding { binding, is_written } => {
                let variable = self.view(View { binding, is_written, words: place.unit().lanes }, unit);
                let (ty, first) = (self.out.pointer_type(StorageClass::Uniform, unit), self.out.u32(0));
                self.out.value(Opcode::AccessChain, ty, ids(&[variable, first, index.id]))
            }
            Buffer::Pointer(start) | Buffer::Shared(start) => self.element_of(start, unit, index),
        }
    }

    /// Version 1.0 has storage buffers without an extension only in this older form.
    fn view(&mut self, view: View, unit: Word) -> Word {
        debug_assert_eq!(self.api, Api::Vulkan);
        let out = &mut self.out;
        *self.views.entry(view).or_insert_with(|| {
            let array = out.global(Opcode::TypeRuntimeArray, None, vec![Operand::IdRef(unit)]);
            out.decorate(array, Decoration::ArrayStride, &[literal(4 * view.words)]);
            let block = out.global(Opcode::TypeStruct, None, vec![Operand::IdRef(array)]);
            out.decorate(block, Decoration::BufferBlock, &[]);
            out.decorate_member(block, 0, Decoration::Offset, &[literal(0)]);
            let variable = out.variable(StorageClass::Uniform, block);
            out.decorate(variable, Decoration::DescriptorSet, &[literal(0)]);
            out.decorate(variable, Decoration::Binding, &[literal(view.binding)]);
            match view.is_written {
                true => out.decorate(variable, Decoration::Aliased, &[]),
                false => out.decorate_member(block, 0, Decoration::NonWritable, &[]),
            }
            variable
        })
    }

    /// The value whose lanes lie one after another in these words.
    pub(super) fn unpack(&mut self, words: &[Number], kind: Kind, lane_bytes: u32) -> Number {
        let lane = |lane: u32| {
            let (word, shift) = ((lane * lane_bytes / 4) as usize, lane * lane_bytes % 4 * 8);
            if lane_bytes == 8 {
                let pair = self.join(&words[word..word + 2]);
                let whole = self.make(
                    Opcode::Bitcast,
                    if kind.is_float() { kind.lane() } else { Kind::WORD.with(Scalar::Int(64)) },
                    &[pair],
                );
                return if kind.is_float() { whole } else { self.wrapped(whole, kind.lane()) };
            }
            let bits = if shift == 0 {
                words[word]
            } else {
                self.with_bits(Opcode::ShiftRightLogical, words[word], shift.into())
            };
            if !kind.is_float() {
                return self.wrapped(bits, kind.lane());
            }
            let bits = self.wrapped(bits, Kind::WORD.with(Scalar::Int(kind.width())));
            self.of_bits(bits, kind.lane())
        };
        let lanes: Vec<_> = (0..kind.lanes).map(lane).collect();
        self.join(&lanes)
    }

    /// The inverse of [`Generator::unpack`].
    fn pack(&mut self, value: Number, lane_bytes: u32) -> Vec<Number> {
        let mut words: Vec<Number> = Vec::new();
        for (lane, scalar) in (0..).zip(self.split(value)) {
            if lane_bytes == 8 {
                let pair = self.make(Opcode::Bitcast, Kind { lanes: 2, ..Kind::WORD }, &[scalar]);
                words.extend(self.split(pair));
                continue;
            }
            let (bits, shift) = (self.bits_of(scalar).cast(Kind::WORD), lane * lane_bytes % 4 * 8);
            let word = match words.pop_if(|_| shift > 0) {
                None => bits,
                Some(lower) => {
                    let raised = self.with_bits(Opcode::ShiftLeftLogical, bits, shift.into());
                    self.binary(Opcode::BitwiseOr, lower, raised)
                }
            };
            words.push(word);
        }
        words
    }
}

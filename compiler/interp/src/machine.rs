//! Running blocks, one op after another.

use std::fmt::Display;
use std::io::Write;
use std::rc::Rc;

use rilm_dialects::shaped::{Index, mixed_list};
use rilm_ir::{Block, Code, Error, Module, Op, OpId, Region, Result, ValueId, Values, wrap_int};
use rilm_runtime::Tensor;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::memory::Allocation;
use crate::ops::{self, Step};
use crate::value::unshared;
use crate::{Device, MemRef, Value};

pub(crate) type ValueList = SmallVec<[Value; 3]>;

/// How many calls, loops and branches may be under way at once.
const DEEPEST_NESTING: usize = 30_000;

/// `'dialect.op' op MESSAGE`, for what went wrong while the op ran.
pub(crate) fn fault(op: Op<'_>, message: impl Display) -> Error {
    op.error(message).with_code(Code::Runtime)
}

pub(crate) trait AtOp<T> {
    /// Reports a failure at the op.
    fn at(self, op: Op<'_>) -> Result<T>;
}

impl<T, E: Display> AtOp<T> for std::result::Result<T, E> {
    fn at(self, op: Op<'_>) -> Result<T> {
        self.map_err(|error| fault(op, format_args!("failed: {error}")))
    }
}

struct Instruction<'m> {
    op: Op<'m>,
    step: Step<'m>,
    operands: &'m [ValueId],
    results: &'m [ValueId],
}

/// Runs functions of one module. Globals keep their contents from one run to the next.
pub struct Machine<'m> {
    pub(crate) module: &'m Module,
    pub(crate) device: &'m mut dyn Device,
    pub(crate) out: &'m mut dyn Write,
    /// By value id. A function that calls itself saves its own part.
    pub(crate) values: Vec<Value>,
    /// By value id: the op after which the value is dead, where that is known.
    last_users: Vec<Option<OpId>>,
    /// By block id: the blocks that have run.
    decoded: Vec<Option<Rc<[Instruction<'m>]>>>,
    pub(crate) globals: FxHashMap<OpId, Value>,
    /// What `memref.alloca` has made.
    pub(crate) stack: Vec<Rc<Allocation>>,
    /// The functions that are running, outermost first.
    pub(crate) callers: Vec<OpId>,
    /// The index of the innermost structured op that is running.
    pub(crate) loop_index: Vec<i64>,
    nesting: usize,
    /// How many more blocks may run.
    pub(crate) fuel: u64,
}

impl<'m> Machine<'m> {
    /// The program prints to `out`.
    pub fn new(module: &'m Module, device: &'m mut dyn Device, out: &'m mut dyn Write) -> Machine<'m> {
        Machine {
            module,
            device,
            out,
            values: vec![Value::default(); module.value_capacity()],
            last_users: vec![None; module.value_capacity()],
            decoded: vec![None; module.block_capacity()],
            globals: FxHashMap::default(),
            stack: Vec::new(),
            callers: Vec::new(),
            loop_index: Vec::new(),
            nesting: 0,
            fuel: u64::MAX,
        }
    }

    /// Runs the region from its entry, and returns the operands of the terminator that leaves it.
    pub(crate) fn run_region(&mut self, region: Region<'m>, arguments: ValueList) -> Result<ValueList> {
        self.nesting += 1;
        let results = self.run_blocks(region, arguments);
        self.nesting -= 1;
        results
    }

    fn run_blocks(&mut self, region: Region<'m>, mut arguments: ValueList) -> Result<ValueList> {
        let stop = |message| Err(fault(region.parent_op().expect("the region is in the module"), message));
        if self.nesting > DEEPEST_NESTING {
            return stop(format!("nests calls, loops and branches more than {DEEPEST_NESTING} deep"));
        }
        let mut next = region.entry();
        while let Some(block) = next {
            let Some(fuel) = self.fuel.checked_sub(1) else { return stop("runs for too long".to_owned()) };
            self.fuel = fuel;
            self.bind(block.args().ids(), arguments);
            (next, arguments) = self.run_block(block)?;
        }
        Ok(arguments)
    }

    /// Returns the next block, if there is one, and the values that are passed on.
    fn run_block(&mut self, block: Block<'m>) -> Result<(Option<Block<'m>>, ValueList)> {
        for &Instruction { op, ref step, operands, results } in self.decode(block)?.iter() {
            match step {
                Step::Constant(value) => self.values[results[0].index()] = value.clone(),
                Step::Scalar(rule) => {
                    let mut bits = [0; 3];
                    for (bits, operand) in bits.iter_mut().zip(operands) {
                        *bits = self.values[operand.index()].bits();
                    }
                    let outcome = ops::apply(op, rule, &bits[..operands.len()])?;
                    self.bind(results, outcome.map(Value::Scalar));
                }
                Step::Elementwise(rule) => ops::elementwise(self, op, rule)?,
                Step::Value(evaluate) => self.values[results[0].index()] = evaluate(self, op)?,
                Step::Values(evaluate) => {
                    let values = evaluate(self, op)?;
                    self.bind(results, values);
                }
                Step::Effect(run) => run(self, op)?,
                Step::Call(callee) => {
                    let arguments = self.take_all(op, op.operands());
                    let values = self.call(op, *callee, arguments)?;
                    self.bind(results, values);
                }
                Step::Branch(choose) => {
                    let (successor, passed) = choose(self, op);
                    return Ok((op.successors().nth(successor), self.take_all(op, passed)));
                }
                Step::Leave => return Ok((None, self.take_all(op, op.operands()))),
            }
        }
        Ok((None, ValueList::new()))
    }

    fn decode(&mut self, block: Block<'m>) -> Result<Rc<[Instruction<'m>]>> {
        if let Some(instructions) = &self.decoded[block.id().index()] {
            return Ok(instructions.clone());
        }
        let instruction = |op: Op<'m>| {
            Ok(Instruction { op, step: ops::decode(op)?, operands: op.operands().ids(), results: op.results().ids() })
        };
        let instructions = block.ops().map(instruction).collect::<Result<Rc<[_]>>>()?;
        if block.region().is_some_and(|region| region.blocks().len() == 1) {
            self.find_last_users(block);
        }
        Ok(self.decoded[block.id().index()].insert(instructions).clone())
    }

    /// Lets a tensor that is updated in a loop change in place.
    fn find_last_users(&mut self, block: Block<'m>) {
        let is_local_array = |value: &rilm_ir::Value<'m>| value.ty().is_tensor() && value.block() == Some(block);
        for op in block.ops() {
            let mut uses = FxHashMap::<ValueId, usize>::default();
            op.walk(&mut |user| {
                user.operands()
                    .iter()
                    .filter(is_local_array)
                    .for_each(|value| *uses.entry(value.id()).or_default() += 1);
            });
            for (value, count) in uses {
                self.last_users[value.index()] = (count == 1).then_some(op.id());
            }
        }
    }

    pub(crate) fn bind(&mut self, ids: &[ValueId], values: impl IntoIterator<Item = Value>) {
        for (id, value) in ids.iter().zip(values) {
            self.values[id.index()] = value;
        }
    }

    pub(crate) fn get(&self, value: rilm_ir::Value<'_>) -> &Value {
        &self.values[value.id().index()]
    }

    /// An operand of `op`, which must not read it again.
    pub(crate) fn take(&mut self, op: Op<'_>, value: rilm_ir::Value<'_>) -> Value {
        let (slot, last_user) = (&mut self.values[value.id().index()], self.last_users[value.id().index()]);
        if last_user == Some(op.id()) { std::mem::take(slot) } else { slot.clone() }
    }

    pub(crate) fn take_all(&mut self, op: Op<'_>, values: Values<'_>) -> ValueList {
        values.iter().map(|value| self.take(op, value)).collect()
    }

    /// An integer with its sign, or 0 or 1 for an `i1`.
    pub(crate) fn int(&self, value: rilm_ir::Value<'_>) -> i64 {
        wrap_int(self.get(value).bits() as i128, value.ty()) as i64
    }

    pub(crate) fn ints(&self, values: Values<'_>) -> Vec<i64> {
        values.iter().map(|value| self.int(value)).collect()
    }

    /// The attribute `statics`, with each of its dynamic entries taken from the operands `dynamics`.
    pub(crate) fn mixed(&self, op: Op<'_>, statics: &str, dynamics: &str) -> Vec<i64> {
        let number = |entry| match entry {
            Index::Const(number) => number,
            Index::Value(value) => self.int(self.module.value(value)),
        };
        mixed_list(op, statics, dynamics).into_iter().map(number).collect()
    }

    pub(crate) fn array(&self, value: rilm_ir::Value<'_>) -> Rc<Tensor> {
        self.get(value).as_array().expect("a tensor or a vector").clone()
    }

    /// A tensor or vector operand for `op` to change.
    pub(crate) fn owned_array(&mut self, op: Op<'_>, value: rilm_ir::Value<'_>) -> Result<Tensor> {
        let Value::Array(array) = self.take(op, value) else { unreachable!("a tensor or a vector") };
        unshared(array).at(op)
    }

    pub(crate) fn memref(&self, value: rilm_ir::Value<'_>) -> Rc<MemRef> {
        self.get(value).as_memref().expect("a memref").clone()
    }

    /// The elements of a value of type `ty`.
    pub(crate) fn contents(&mut self, op: Op<'_>, value: &Value, ty: rilm_ir::Type) -> Result<Rc<Tensor>> {
        match value {
            Value::Scalar(bits) => Tensor::from_bits(ty, &[], [*bits]).map(Rc::new).at(op),
            Value::Array(array) => Ok(array.clone()),
            Value::MemRef(memref) => self.gather(op, memref).map(Rc::new),
            Value::Function(_) => Err(fault(op, "needs numbers, but got a function")),
        }
    }

    /// [`Machine::contents`] of an operand.
    pub(crate) fn elements(&mut self, op: Op<'_>, value: rilm_ir::Value<'_>) -> Result<Rc<Tensor>> {
        self.contents(op, &self.get(value).clone(), value.ty())
    }
}

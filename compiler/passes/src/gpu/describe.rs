//! The JSON description of a mapped module, from which a program of the user's own can run its kernels.
//! docs/gpu.md gives the format.

use rilm_ir::{Attr, Block, Code, DYNAMIC, Diagnostic, Module, Op, Type, Value, ValueId, storage_bytes};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::interface::{Kernel, Parameter, scalar_functions};
use crate::nest::buffers::{global_value, repeated_element};
use crate::rewrite::find_ops;
use crate::symbols::is_public;

/// An expression with more terms is given a name, so that sharing cannot make the text grow out of bounds.
const LONGEST_EXPRESSION: usize = 120;

/// The `entry_points` and `functions` of the description, and a warning for each function whose steps it cannot give.
pub fn describe(module: &Module) -> (Json, Vec<Diagnostic>) {
    let scalar = scalar_functions(module);
    let has_host_code =
        |op: Op<'_>| op.is("func.func") && op.body().is_some() && is_public(op) && !scalar.contains(&op.id());
    let mut warnings = Vec::new();
    let functions: Vec<_> =
        find_ops(module, has_host_code).into_iter().map(|op| function(module.op(op), &mut warnings)).collect();
    let entry_points: Vec<_> = Kernel::all(module).iter().map(entry_point).collect();
    (json!({ "entry_points": entry_points, "functions": functions }), warnings)
}

fn entry_point(kernel: &Kernel<'_>) -> Json {
    let (mut bindings, mut constants) = (Vec::new(), Vec::new());
    for (argument, &(value, parameter)) in kernel.parameters.iter().enumerate() {
        let ty = value.ty().element().to_string();
        match parameter {
            Parameter::Buffer { binding, is_written } => bindings.push(
                json!({ "set": 0, "binding": binding, "argument": argument, "element": ty, "written": is_written }),
            ),
            Parameter::Scalar { offset, bytes } => {
                constants.push(json!({ "offset": offset, "bytes": bytes, "argument": argument, "type": ty }));
            }
        }
    }
    let size = [kernel.threads, 1, 1];
    json!({ "name": kernel.name, "workgroup_size": size, "bindings": bindings, "push_constants": constants })
}

fn function(op: Op<'_>, warnings: &mut Vec<Diagnostic>) -> Json {
    let mut host = Host::default();
    let arguments: Vec<_> =
        op.region(0).args().iter().enumerate().map(|(at, value)| host.argument(at, value)).collect();
    let mut description = json!({ "name": op.symbol_name(), "arguments": arguments });
    let described = op.body().ok_or(op).and_then(|body| {
        let steps = host.block(body)?;
        let end = body.last().filter(|last| last.is("func.return")).ok_or(op)?;
        let results: Option<Vec<_>> = end.operands().iter().map(|value| host.result(value)).collect();
        Ok((steps, results.ok_or(end)?))
    });
    match described {
        Ok((steps, results)) => (description["steps"], description["results"]) = (steps.into(), results.into()),
        Err(op) => {
            let message =
                format!("the description cannot give the host's '{}', so it has no steps for this function", op.name());
            warnings.push(
                *op.plain_error(message).with_code(Code::Unsupported).with_help("'rilm run' can run it").warning(),
            );
        }
    }
    description
}

/// A memref: the name of its buffer, and its layout as expressions.
#[derive(Clone)]
struct View {
    buffer: String,
    offset: Json,
    sizes: Vec<Json>,
    strides: Vec<Json>,
}

#[derive(Default)]
struct Host {
    numbers: FxHashMap<ValueId, Json>,
    views: FxHashMap<ValueId, View>,
    names: usize,
}

fn apply(operation: &str, x: Json, y: Json) -> Json {
    match (operation, x.as_i64(), y.as_i64()) {
        ("mul", Some(x), Some(y)) => x.wrapping_mul(y).into(),
        ("add", Some(x), Some(y)) => x.wrapping_add(y).into(),
        ("mul", Some(0), _) | ("mul", _, Some(0)) => 0.into(),
        ("mul", Some(1), _) | ("add", Some(0), _) => y,
        ("mul", _, Some(1)) | ("add", _, Some(0)) => x,
        _ => json!([operation, x, y]),
    }
}

fn product(sizes: &[Json]) -> Json {
    sizes.iter().cloned().fold(1.into(), |product, size| apply("mul", product, size))
}

impl View {
    fn contiguous(buffer: String, sizes: Vec<Json>) -> View {
        View { buffer, offset: 0.into(), strides: (1..=sizes.len()).map(|at| product(&sizes[at..])).collect(), sizes }
    }

    fn position(&self, indices: Vec<Json>) -> Json {
        let terms = indices.into_iter().zip(&self.strides).map(|(index, stride)| apply("mul", index, stride.clone()));
        terms.fold(self.offset.clone(), |sum, term| apply("add", sum, term))
    }
}

impl Host {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names - 1)
    }

    fn argument(&mut self, position: usize, value: Value<'_>) -> Json {
        let (name, ty) = (format!("arg{position}"), value.ty());
        if !ty.is_ranked_memref() {
            self.numbers.extend(ty.is_scalar().then(|| (value.id(), name.clone().into())));
            return json!({ "name": name, "type": ty.to_string() });
        }
        let known =
            |number: i64, part: String| if number == DYNAMIC { format!("{name}.{part}").into() } else { number.into() };
        let sizes = ty.shape().iter().enumerate().map(|(at, &size)| known(size, format!("size{at}"))).collect();
        let mut view = View::contiguous(name.clone(), sizes);
        if let Some((strides, offset)) = ty.layout().and(ty.strides_and_offset()) {
            view.strides =
                strides.iter().enumerate().map(|(at, &stride)| known(stride, format!("stride{at}"))).collect();
            view.offset = known(offset, "offset".to_owned());
        }
        self.views.insert(value.id(), view);
        self.result(value).unwrap_or_default()
    }

    fn result(&self, value: Value<'_>) -> Option<Json> {
        let Some(view) = self.views.get(&value.id()) else {
            return Some(json!({ "value": self.number(value)?, "type": value.ty().to_string() }));
        };
        let (element, View { buffer, offset, sizes, strides }) = (value.ty().element().to_string(), view);
        Some(json!({ "buffer": buffer, "element": element, "shape": sizes, "strides": strides, "offset": offset }))
    }

    fn number(&self, value: Value<'_>) -> Option<Json> {
        self.numbers.get(&value.id()).cloned()
    }

    fn numbers(&self, op: Op<'_>, name: &str) -> Option<Vec<Json>> {
        op.values(name).iter().map(|value| self.number(value)).collect()
    }

    /// The attribute `statics`, with its dynamic entries from the operands `dynamics`.
    fn mixed(&self, op: Op<'_>, statics: &[i64], dynamics: &str) -> Option<Vec<Json>> {
        let mut dynamics = self.numbers(op, dynamics)?.into_iter();
        statics.iter().map(|&known| if known == DYNAMIC { dynamics.next() } else { Some(known.into()) }).collect()
    }

    /// The steps of a block, or the op that cannot be described.
    fn block<'m>(&mut self, block: Block<'m>) -> Result<Vec<Json>, Op<'m>> {
        let mut steps = Vec::new();
        for op in block.ops().filter(|&op| Some(op) != block.last()) {
            match op.name() {
                "scf.for" | "scf.if" if op.results().is_empty() => steps.push(self.control(op)?),
                _ if op.is_pure() && op.results().iter().all(Value::is_unused) => {}
                _ if op.results().is_empty() => steps.extend(self.effect(op).ok_or(op)?),
                _ if op.def().dialect() == "memref" => self.memref(op, &mut steps).ok_or(op)?,
                _ => {
                    let expression = self.expression(op).ok_or(op)?;
                    let expression = match expression.is_array() && expression.to_string().len() > LONGEST_EXPRESSION {
                        true => self.named(json!({ "do": "let", "value": expression }), &mut steps),
                        false => expression,
                    };
                    self.numbers.insert(op.result(0).id(), expression);
                }
            }
        }
        Ok(steps)
    }

    fn named(&mut self, mut step: Json, steps: &mut Vec<Json>) -> Json {
        let name = Json::from(self.name("value"));
        step["name"] = name.clone();
        steps.push(step);
        name
    }

    fn control<'m>(&mut self, op: Op<'m>) -> Result<Json, Op<'m>> {
        let operands: Vec<_> = op.operands().iter().map(|value| self.number(value)).collect::<Option<_>>().ok_or(op)?;
        let name = self.name("index");
        self.numbers.extend(op.region(0).args().ids().iter().map(|&index| (index, name.clone().into())));
        let mut steps = |at| op.region(at).entry().map_or(Ok(Vec::new()), |block| self.block(block));
        Ok(match &operands[..] {
            [from, to, by] => {
                json!({ "do": "for", "name": name, "from": from, "to": to, "by": by, "steps": steps(0)? })
            }
            _ => json!({ "do": "if", "value": operands[0], "steps": steps(0)?, "else": steps(1)? }),
        })
    }

    fn expression(&self, op: Op<'_>) -> Option<Json> {
        let operands: Vec<_> = op.operands().iter().map(|value| self.number(value)).collect::<Option<_>>()?;
        let is_index = |value: Value<'_>| value.ty().is_index();
        let operation = match op.name().strip_prefix("arith.").unwrap_or(op.name()) {
            "constant" => return constant(op.attr("value")?),
            "util.optimization_barrier" if operands.len() == 1 => return operands.into_iter().next(),
            "index_cast" if is_index(op.result(0)) => return operands.into_iter().next(),
            "cmpi" => op.enum_attr("predicate")?.trim_start_matches('s'),
            "extsi" | "extf" | "sitofp" if op.operand(0).ty() != Type::i1() => return operands.into_iter().next(),
            // A size fits these.
            "index_cast" if op.result(0).ty().width() >= Some(32) => return operands.into_iter().next(),
            name @ ("addf" | "subf" | "mulf") => &name[..3],
            "divf" => "fdiv",
            "select" => "select",
            "andi" if op.result(0).ty() == Type::i1() => "min",
            "ori" if op.result(0).ty() == Type::i1() => "max",
            // Narrower arithmetic wraps, which an expression does not.
            _ if !is_index(op.result(0)) => return None,
            name @ ("addi" | "subi" | "muli") => {
                return Some(apply(&name[..3], operands[0].clone(), operands[1].clone()));
            }
            name @ ("divsi" | "remsi" | "minsi" | "maxsi" | "ceildivsi" | "floordivsi") => name.trim_end_matches("si"),
            _ => return None,
        };
        Some([operation.into()].into_iter().chain(operands).collect())
    }

    /// The step, if any, of an op without results.
    fn effect(&self, op: Op<'_>) -> Option<Option<Json>> {
        Some(Some(match op.name() {
            "memref.dealloc" => json!({ "do": "free", "buffer": self.views.get(&op.operand(0).id())?.buffer }),
            "memref.store" => {
                let mut step = self.access(op, "write")?;
                step["value"] = self.number(op.operand(0))?;
                step
            }
            "cf.assert" => match self.number(op.operand(0))? {
                holds if holds == 1 => return Some(None),
                holds => json!({ "do": "assert", "value": holds, "message": op.attr("msg")?.as_str() }),
            },
            "gpu.launch_func" => {
                let (mut buffers, mut constants) = (Vec::new(), Vec::new());
                for value in op.values("kernelOperands").iter() {
                    match self.views.get(&value.id()) {
                        Some(view) => buffers.push(&view.buffer),
                        None => constants.push(self.number(value)?),
                    }
                }
                let groups: Vec<_> =
                    op.operands().slice(..3).iter().map(|size| self.number(size)).collect::<Option<_>>()?;
                let name = op.attr("kernel")?.as_symbol();
                json!({ "do": "dispatch", "entry_point": name, "workgroups": groups, "buffers": buffers, "push_constants": constants })
            }
            _ => return None,
        }))
    }

    fn access(&self, op: Op<'_>, what: &str) -> Option<Json> {
        let memref = op.value("memref");
        let (view, element) = (self.views.get(&memref.id())?, memref.ty().element().to_string());
        let position = view.position(self.numbers(op, "indices")?);
        Some(json!({ "do": what, "buffer": view.buffer, "element": element, "position": position }))
    }

    fn memref(&mut self, op: Op<'_>, steps: &mut Vec<Json>) -> Option<()> {
        let source = op.operands().first().and_then(|source| self.views.get(&source.id())).cloned();
        let (result, mut numbers) = (op.result(0), Vec::new());
        let view = match op.name().strip_prefix("memref.")? {
            "alloc" | "alloca" | "get_global" => Some(self.allocate(op, steps)?),
            "load" => {
                numbers.push(self.named(self.access(op, "read")?, steps));
                None
            }
            "dim" => {
                numbers.push(source?.sizes.get(usize::try_from(self.number(op.operand(1))?.as_i64()?).ok()?)?.clone());
                None
            }
            "extract_strided_metadata" => {
                let View { buffer, offset, sizes, strides } = source?;
                numbers = [vec![Json::Null, offset], sizes, strides].concat();
                Some(View::contiguous(buffer, Vec::new()))
            }
            _ => Some(self.view(op, source?)?),
        };
        self.numbers.extend(op.results().ids().iter().copied().zip(numbers));
        self.views.extend(view.map(|view| (result.id(), view)));
        Some(())
    }

    fn allocate(&mut self, op: Op<'_>, steps: &mut Vec<Json>) -> Option<View> {
        let ty = Some(op.result(0).ty()).filter(|ty| ty.layout().is_none())?;
        let view = View::contiguous(self.name("buffer"), self.mixed(op, ty.shape(), "dynamicSizes")?);
        let bytes = apply("mul", product(&view.sizes), storage_bytes(ty.element())?.into());
        let mut step = json!({ "do": "allocate", "buffer": view.buffer, "bytes": bytes });
        if let Some(name) = op.attr("name") {
            let global = op.lookup_symbol(name).filter(|global| global.attr("constant").is_some())?;
            match repeated_element(global) {
                Some(element) => step["fill"] = const_hex::encode(element).into(),
                None => step["hex"] = const_hex::encode(global_value(global).ok()?.bytes()).into(),
            }
        }
        steps.push(step);
        Some(view)
    }

    fn view(&self, op: Op<'_>, source: View) -> Option<View> {
        let list = |name: &str| self.mixed(op, &op.ints_attr(&format!("static_{name}")), name);
        let groups = || op.attr("reassociation")?.as_array()?.iter().map(Attr::to_ints).collect::<Option<Vec<_>>>();
        let (mut offset, mut sizes, mut strides) = (source.offset.clone(), Vec::new(), Vec::new());
        match op.name().strip_prefix("memref.")? {
            "cast" => return Some(source),
            "reinterpret_cast" => {
                (offset, sizes, strides) = (list("offsets")?.pop()?, list("sizes")?, list("strides")?)
            }
            "subview" => {
                offset = source.position(list("offsets")?);
                let dims = list("sizes")?.into_iter().zip(list("strides")?).zip(source.strides);
                let kept = dims.zip(rilm_dialects::memref::subview_dropped_dims(op)?).filter(|(_, dropped)| !dropped);
                (sizes, strides) = kept.map(|(((size, step), stride), _)| (size, apply("mul", step, stride))).unzip();
            }
            "expand_shape" => {
                sizes = list("output_shape")?;
                strides = vec![1.into(); sizes.len()];
                for (group, stride) in groups()?.iter().zip(source.strides) {
                    let end = *group.last()? as usize + 1;
                    for dim in *group.first()? as usize..end {
                        strides[dim] = apply("mul", product(&sizes[dim + 1..end]), stride.clone());
                    }
                }
            }
            "collapse_shape" => {
                for group in groups()? {
                    let dims = *group.first()? as usize..*group.last()? as usize + 1;
                    let innermost = dims.clone().rfind(|&dim| source.sizes[dim] != 1).unwrap_or(dims.start);
                    sizes.push(product(&source.sizes[dims]));
                    strides.push(source.strides[innermost].clone());
                }
            }
            _ => return None,
        }
        Some(View { buffer: source.buffer, offset, sizes, strides })
    }
}

/// JSON has no infinity and no NaN.
fn constant(value: &Attr) -> Option<Json> {
    value.as_int().map(Json::from).or_else(|| {
        value.as_float().map(|it| if it.is_finite() { it.into() } else { json!(["float", it.to_string()]) })
    })
}

//! Finding the function to call, and fitting the inputs to its arguments.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use rilm_dialects::shared::function::signature;
use rilm_ir::{Module, Op, Type, compatible_shapes, nearest, storage_bytes};
use rilm_passes::rewrite::find_ops;
use rilm_passes::sparse::is_sparse;
use rilm_passes::symbols::is_public;
use rilm_runtime::entries::{Entries, Wanted};
use rilm_runtime::{Tensor, npy};
use rilm_syntax::Source;

use crate::io::Io;

/// How many functions a message lists.
const MOST_LISTED: usize = 10;

/// A function by its name and those of the modules around it, innermost first. Unlike an id, this outlasts lowering.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Function(Vec<String>);

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.0[0])
    }
}

/// The functions that have a body.
fn definitions(module: &Module) -> Vec<Op<'_>> {
    find_ops(module, |op| op.is("func.func") && op.body().is_some()).into_iter().map(|id| module.op(id)).collect()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Function {
    fn of(op: Op<'_>) -> Function {
        // A module without a name is known by its place in the text.
        let name = |op: Op<'_>| op.symbol_name().map_or_else(|| op.span().start.to_string(), str::to_owned);
        Function(std::iter::once(op).chain(op.ancestors()).map(name).collect())
    }

    pub(super) fn op<'m>(&self, module: &'m Module) -> Op<'m> {
        Function::ops(std::slice::from_ref(self), module)[0]
    }

    pub(super) fn ops<'m>(functions: &[Function], module: &'m Module) -> Vec<Op<'m>> {
        let all: HashMap<_, _> = definitions(module).into_iter().map(|op| (Function::of(op), op)).collect();
        functions.iter().map(|function| *all.get(function).expect("lowering keeps what is called")).collect()
    }

    pub(super) fn without_arguments(module: &Module) -> anyhow::Result<Vec<Function>> {
        let found =
            definitions(module).into_iter().filter(|op| op.region(0).args().is_empty()).map(Function::of).collect_vec();
        ensure!(!found.is_empty(), "--checks calls the functions without arguments, and the file has none");
        Ok(found)
    }

    pub(super) fn chosen(module: &Module, name: Option<&str>) -> anyhow::Result<Function> {
        let (all, name) = (definitions(module), name.map(|name| name.strip_prefix('@').unwrap_or(name)));
        ensure!(!all.is_empty(), "the file defines no function");
        let only_public = all.iter().filter(|&&op| is_public(op)).exactly_one().ok().filter(|_| name.is_none());
        if let Some(&op) = all.iter().find(|op| op.symbol_name() == name.or(Some("main"))).or(only_public) {
            return Ok(Function::of(op));
        }
        let names = all.iter().filter_map(|op| op.symbol_name()).collect_vec();
        let more = if names.len() > MOST_LISTED { ", ..." } else { "" };
        let listed = format!("{}{more}", names.iter().take(MOST_LISTED).join(", "));
        match name.map(|name| (name, nearest(name, names.iter().copied()))) {
            None => bail!("name the function to call with --function: {listed}"),
            Some((name, Some(near))) => bail!("the file defines no function @{name}; did you mean '{near}'?"),
            Some((name, None)) => bail!("the file defines no function @{name}; it has {listed}"),
        }
    }

    /// Reads an input for each argument. `outputs` are the files for the first results.
    pub(super) fn bind(
        &self,
        module: &Module,
        source: &Source,
        inputs: &[String],
        outputs: &[PathBuf],
        io: &Io<'_>,
    ) -> anyhow::Result<Call> {
        let op = self.op(module);
        let (types, results) = signature(op).unwrap_or_default();
        let text = source.text(op.place().whole);
        let mut names = argument_names(&text);
        let mut label =
            |index| names.next().map_or(format!("argument {index}"), |name| format!("argument {index} (%{name})"));
        let parameters = types.iter().enumerate().map(|(index, &ty)| (label(index), ty)).collect_vec();
        let (takes, given) = (counted(types.len(), "argument"), counted(inputs.len(), "--input"));
        if let Some((label, ty)) = parameters.get(inputs.len()) {
            bail!("{self} takes {takes}, but got {given}: {label} of type {ty} is missing");
        }
        if let Some(spare) = inputs.get(types.len()) {
            bail!("{self} takes {takes}, but got {given}: there is no argument {} for '{spare}'", types.len());
        }
        ensure!(
            outputs.len() <= results.len(),
            "{self} has {}, but got {}",
            counted(results.len(), "result"),
            counted(outputs.len(), "--output")
        );
        if let Some((index, ty)) = results.iter().find_position(|ty| storage_bytes(ty.element().element()).is_none()) {
            bail!("result {index} of {self} has type {ty}, which can be neither printed nor saved");
        }
        let mut call = Call::default();
        for ((label, ty), input) in parameters.into_iter().zip(inputs) {
            let (context, is_listed) = (|| format!("{label} of {self}"), Entries::is_named(Path::new(input)));
            let found = match is_listed {
                true => read_entries(input, ty, io).map(|(found, parts)| (found, Vec::from(parts))),
                false => read_argument(input, ty, io).map(|tensor| (tensor.ty(), vec![tensor])),
            };
            let (found, tensors) = found.with_context(context)?;
            call.arguments.extend(tensors);
            call.listed_arguments.push(is_listed);
            call.open_shapes
                .extend((ty.is_shaped() && !ty.has_static_shape()).then(|| format!("{label} is a {found}")));
        }
        for (index, &ty) in results.iter().enumerate() {
            let is_listed = outputs.get(index).map_or(is_sparse(ty), |path| Entries::is_named(path));
            ensure!(
                !is_listed || has_entries(ty),
                "result {index} of {self} has type {ty}, which has no entries to list"
            );
            call.listed_results.push(is_listed);
        }
        Ok(call)
    }
}

/// The names that are given a type in a function's text. Those of its arguments come first.
fn argument_names(text: &str) -> impl Iterator<Item = &str> {
    text.split('%').skip(1).filter_map(|rest| {
        let (name, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && !"_$.-".contains(c))?);
        after.trim_start().starts_with(':').then_some(name)
    })
}

fn read_argument(input: &str, ty: Type, io: &Io<'_>) -> anyhow::Result<Tensor> {
    let path = io.resolve(input);
    let is_recognized = path.exists() || input.contains('=') || input.ends_with(".npy");
    ensure!(is_recognized, "'{input}' is neither a file nor a literal such as 2x3xf32=1,2,3,4,5,6");
    let tensor: Tensor = if input.contains('=') && !path.exists() {
        input.parse()?
    } else {
        let context = || format!("cannot read '{input}'");
        npy::read(&std::fs::read(&path).with_context(context)?).with_context(context)?
    };
    // A memref of vectors takes their lanes as further dimensions.
    let (element, lanes) = (ty.element().element(), ty.element().shape());
    let (found, tensor) = (tensor.ty(), npy::adapt(tensor, element)?);
    let is_unranked = ty.is_shaped() && !ty.has_rank();
    let fits = tensor.element() == element
        && (is_unranked || compatible_shapes(&[ty.shape(), lanes].concat(), tensor.shape()));
    let origin = if path.exists() { format!(" from '{input}'") } else { String::new() };
    ensure!(fits, "expected {ty}, but got {}{origin}", if found.rank() == 0 { found.element() } else { found });
    Ok(tensor)
}

fn has_entries(ty: Type) -> bool {
    ty.is_ranked_tensor() && ty.rank() > 0 && !ty.element().is_shaped()
}

/// The type of the tensor in a Matrix Market or FROSTT file, and its sizes, coordinates and values.
fn read_entries(input: &str, ty: Type, io: &Io<'_>) -> anyhow::Result<(Type, [Tensor; 3])> {
    ensure!(has_entries(ty), "expected {ty}, but got the entries of a tensor from '{input}'");
    let context = || format!("cannot read '{input}'");
    let text = rilm_files::read_text(&io.resolve(input)).with_context(context)?;
    let wanted = Wanted { rank: ty.rank(), takes_complex: ty.element().complex_part().is_some(), mirrors: true };
    let mut entries = Entries::parse(&text, wanted).with_context(context)?;
    entries.widen(ty.shape());
    let found = Type::tensor(&entries.sizes, ty.element());
    ensure!(compatible_shapes(ty.shape(), found.shape()), "expected {ty}, but got {found} from '{input}'");
    Ok((found, entries.to_tensors(ty.element())?))
}

#[derive(Default)]
pub(super) struct Call {
    pub arguments: Vec<Tensor>,
    /// Whether each argument and each result travels as three tensors that list its entries.
    pub listed_arguments: Vec<bool>,
    pub listed_results: Vec<bool>,
    open_shapes: Vec<String>,
}

impl Call {
    /// The shapes that the function's type leaves open, as they are in this call.
    pub(super) fn dynamic_sizes(&self) -> Option<String> {
        Some(self.open_shapes.join(", ")).filter(|text| !text.is_empty())
    }

    /// The tensors that stand for each result.
    pub(super) fn grouped<'t>(&self, mut results: &'t [Tensor]) -> Vec<&'t [Tensor]> {
        self.listed_results.iter().filter_map(|&is_listed| results.split_off(..if is_listed { 3 } else { 1 })).collect()
    }
}

//! Lists of passes, as the command line gives them.

mod options;
mod text;

use rilm_ir::{Error, Module};

pub use options::{Arguments, OptionKind, PassOption};

use crate::PASSES;

pub struct Pass {
    /// The flag, without its dashes.
    pub name: &'static str,
    pub summary: &'static str,
    pub options: &'static [PassOption],
    pub run: fn(&mut Module, &Arguments) -> Result<(), Error>,
}

impl Pass {
    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.name == name)
    }
}

/// A pipeline that is wrongly written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PipelineError(String);

impl PipelineError {
    /// Adds the names that `typed` may have been meant for.
    fn unknown<'a>(message: String, typed: &str, names: impl Iterator<Item = &'a str> + Clone) -> PipelineError {
        let slip = rilm_ir::nearest(typed, names.clone());
        let longer = names.filter(|&name| Some(name) != slip && typed.len() > 2 && name.contains(typed));
        let near: Vec<_> = slip.into_iter().chain(longer).map(|name| format!("'{name}'")).collect();
        PipelineError(if near.is_empty() { message } else { format!("{message}; did you mean {}?", near.join(" or ")) })
    }
}

/// When an observer of a pipeline sees the IR.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Before,
    After,
}

type Observer<'a> = dyn FnMut(Moment, &Pass, &Module) + 'a;

enum Step {
    Pass(&'static Pass, Arguments),
    /// Runs on each op directly inside the current one that its anchor names.
    Nested(Pipeline),
}

#[derive(Default)]
pub struct Pipeline {
    /// The name of the ops that it runs on; `None` is any.
    anchor: Option<String>,
    steps: Vec<Step>,
}

impl Pipeline {
    /// Reads the text of `--pass-pipeline`, such as `builtin.module(func.func(cse), expand-math{gpu})`.
    pub fn parse(text: &str) -> Result<Pipeline, PipelineError> {
        text::parse(text)
    }

    /// Adds the pass of a flag such as `--linalg-ext-tile=tile-sizes=2,3`, with one dash, two or none.
    pub fn push_flag(&mut self, flag: &str) -> Result<(), PipelineError> {
        let (name, options) = flag.split_once('=').unwrap_or((flag, ""));
        self.push(name.trim_start_matches('-'), options)
    }

    /// `options` are `name=value` pairs with spaces between them.
    pub fn push(&mut self, name: &str, options: &str) -> Result<(), PipelineError> {
        let pass = Pass::named(name).ok_or_else(|| {
            let message = format!("'{name}' does not refer to a registered pass or pass pipeline");
            PipelineError::unknown(message, name, PASSES.iter().map(|pass| pass.name))
        })?;
        self.steps.push(Step::Pass(pass, Arguments::parse(pass, options)?));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn run(&self, module: &mut Module, observe: &mut Observer<'_>) -> Result<(), Error> {
        let root = module.root();
        if let Some(anchor) = self.anchor.as_ref().filter(|anchor| !root.is(anchor)) {
            return Err(root.plain_error(format!("can't run '{anchor}' pass manager on '{}' op", root.name())));
        }
        self.steps.iter().try_for_each(|step| match step {
            Step::Pass(pass, arguments) => {
                observe(Moment::Before, pass, module);
                (pass.run)(module, arguments).map(|()| observe(Moment::After, pass, module))
            }
            Step::Nested(nested) => nested.run_on_children(module, observe),
        })
    }

    fn run_on_children(&self, module: &mut Module, observe: &mut Observer<'_>) -> Result<(), Error> {
        let root = module.root();
        let anchored = root.children().filter(|child| match &self.anchor {
            Some(anchor) => child.is(anchor),
            None => child.has(rilm_ir::Flag::IsolatedFromAbove),
        });
        let (root, children): (_, Vec<_>) = (root.id(), anchored.map(|child| child.id()).collect());
        let outcome = children.into_iter().try_for_each(|child| {
            module.set_root(child);
            self.run(module, observe)
        });
        module.set_root(root);
        outcome
    }
}

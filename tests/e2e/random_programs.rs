//! Random programs on tensors give the evaluator's results once they are lowered to buffers, on the CPU and on Vulkan.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` choose other programs.

mod program;
mod steps;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::Scratch;

pub(crate) fn config() -> ProptestConfig {
    let given = ProptestConfig::default();
    ProptestConfig {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { 40 },
        rng_seed: if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed },
        failure_persistence: None,
        ..given
    }
}

fn programs() -> impl Strategy<Value = program::Program> {
    prop::collection::vec(prop::collection::vec(any::<u16>(), 48), 1..14).prop_map(program::Program::from_choices)
}

pub(crate) fn run(text: &str, device: &str) -> String {
    let scratch = Scratch::with(&[("program.mlir", text)]);
    scratch.rilm(&["run", "program.mlir", "--function", "main", "--device", device]).exits(0).stdout
}

/// The text with a line printed for each buffer that is allocated or freed.
fn traced(text: &str) -> String {
    let trace = |line: &str| match ["memref.alloc(", "memref.dealloc"].into_iter().find(|op| line.contains(op)) {
        Some(op) => format!("{line}\nvector.print str \"{op}\\n\"\n"),
        None => format!("{line}\n"),
    };
    text.lines().map(trace).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn buffers_give_the_same_results_and_all_temporaries_are_freed(program in programs()) {
        let lowered = Scratch::with(&[]).rilm_with_input(&["opt", "--lower-to-buffers"], &program.text).exits(0).stdout;
        let output = run(&traced(&lowered), "interp");
        let (trace, results): (Vec<_>, Vec<_>) = output.lines().partition(|line| line.starts_with("memref."));
        prop_assert_eq!(results.join("\n") + "\n", run(&program.text, "interp"));
        let freed = trace.iter().filter(|line| line.contains("dealloc")).count();
        prop_assert_eq!(trace.len() - freed, freed + program.results);
    }

    #[test]
    fn the_cpu_gives_the_same_results(program in programs()) {
        prop_assert_eq!(run(&program.text, "cpu"), run(&program.text, "interp"));
    }

    #[test]
    fn vulkan_gives_the_same_results(program in programs()) {
        prop_assert_eq!(run(&program.text, "vulkan"), run(&program.text, "interp"));
    }
}

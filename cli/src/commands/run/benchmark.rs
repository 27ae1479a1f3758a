//! Timing a function.

use std::time::{Duration, Instant};

use rilm_db::lower::Options;
use rilm_ir::{Module, Op, Result};
use rilm_runtime::Tensor;

use super::device::Runner;
use super::function::Function;

const BUDGET: Duration = Duration::from_secs(1);
const MOST_RUNS: usize = 100_000;

/// The time of each call, in ascending order. There is at least one.
pub(super) struct Timing(Vec<Duration>);

pub(super) fn measure<'m>(runner: &mut dyn Runner<'m>, function: Op<'m>, arguments: &mut [Tensor]) -> Result<Timing> {
    let (start, mut times) = (Instant::now(), Vec::new());
    runner.repeat(function, arguments, &mut |time| {
        times.push(time);
        start.elapsed() < BUDGET && times.len() < MOST_RUNS
    })?;
    times.sort_unstable();
    Ok(Timing(times))
}

/// The count is the same for every device.
pub(super) fn float_operations(mut module: Module, function: &Function, arguments: &[Tensor]) -> Option<u64> {
    rilm_passes::lower_to_buffers(&mut module, &Options::default()).ok()?;
    rilm_interp::count_float_operations(&module, function.op(&module), arguments)
}

impl Timing {
    pub(super) fn summary(&self, bytes: usize, float_operations: Option<u64>) -> String {
        let (runs, fastest, median) = (self.0.len(), self.0[0], self.0[self.0.len() / 2]);
        let rate = |count: f64| count / median.as_nanos().max(1) as f64;
        let arithmetic =
            float_operations.map(|count| format!(", {:.2} GFLOP/s", rate(count as f64))).unwrap_or_default();
        format!(
            "{median:.2?} (median of {runs} runs, fastest {fastest:.2?}), {:.2} GB/s{arithmetic}",
            rate(bytes as f64)
        )
    }
}

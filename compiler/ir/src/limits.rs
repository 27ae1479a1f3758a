//! What rilm accepts, and the threads that can afford it.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use rustix::process::{Resource, getrlimit};

pub const MAX_FILE_BYTES: usize = 2 << 30;
pub const MAX_NESTING: u32 = 1024;
pub const MAX_RANK: usize = 64;
/// What the aliases within an alias may add to it. Each level of them can double its size.
pub const MAX_ALIAS_EXPANSION: u32 = 16 << 20;

/// The search for a name like an undefined one is linear, so only a chunk's first errors get one.
pub const MOST_SUGGESTIONS: usize = 20;

/// Enough for any recursion over [`MAX_NESTING`] levels. Pages that are never touched cost nothing.
pub const STACK_BYTES: usize = 64 << 20;
/// For a thread that runs a program, whose recursion and buffers are its own affair.
pub const PROGRAM_STACK_BYTES: usize = 256 << 20;

/// As `ulimit -v` sets it.
pub fn address_space_cap() -> Option<usize> {
    getrlimit(Resource::As).current.map(|cap| cap as usize)
}

/// Workers with stacks of [`STACK_BYTES`], started on first use. They take at most an eighth of a cap on address space.
pub fn thread_pool() -> &'static rayon::ThreadPool {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let affordable = address_space_cap().map(|cap| (cap / 8 / STACK_BYTES).max(1));
        let threads = affordable.filter(|&most| available_parallelism().is_ok_and(|cores| cores.get() > most));
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
        builder.stack_size(STACK_BYTES).build().expect("threads start")
    });
    &POOL
}

/// With fewer ops or less text than this, threads cost more than they save.
pub const PARALLEL_FROM_OPS: usize = 64;
pub const PARALLEL_FROM_BYTES: usize = 128 << 10;

/// Works on runs of the items on all cores, and returns the results in order.
pub fn in_shares<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> R + Sync + Send) -> Vec<R> {
    use rayon::prelude::*;
    let pool = thread_pool();
    pool.install(|| items.par_chunks(items.len().div_ceil(2 * pool.current_num_threads()).max(1)).map(work).collect())
}

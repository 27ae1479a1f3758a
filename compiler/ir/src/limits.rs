//! What rilm accepts, and the threads that can afford it.

use std::sync::LazyLock;

pub const MAX_FILE_BYTES: usize = 2 << 30;
pub const MAX_NESTING: u32 = 1024;
pub const MAX_RANK: usize = 64;
/// What the aliases within an alias may add to it. Each level of them can double its size.
pub const MAX_ALIAS_EXPANSION: u32 = 16 << 20;

/// The search for a name like an undefined one is linear, so only a chunk's first errors get one.
pub const MOST_SUGGESTIONS: usize = 20;

/// Enough for any recursion over [`MAX_NESTING`] levels. Pages that are never touched cost nothing.
pub const STACK_BYTES: usize = 256 << 20;

/// Workers with stacks of [`STACK_BYTES`], started on first use.
pub fn thread_pool() -> &'static rayon::ThreadPool {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        // A job that panics gives no result, which is for whoever awaits it to deal with.
        rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).panic_handler(drop).build().expect("threads start")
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

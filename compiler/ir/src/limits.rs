//! What rilm accepts, and the threads that can afford it.

use std::sync::LazyLock;

pub const MAX_FILE_BYTES: usize = 2 << 30;
pub const MAX_NESTING: u32 = 1024;
pub const MAX_RANK: usize = 64;

/// Enough for any recursion over [`MAX_NESTING`] levels. Pages that are never touched cost nothing.
pub const STACK_BYTES: usize = 256 << 20;

/// Workers with stacks of [`STACK_BYTES`], started on first use.
pub fn thread_pool() -> &'static rayon::ThreadPool {
    static POOL: LazyLock<rayon::ThreadPool> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("threads start"));
    &POOL
}

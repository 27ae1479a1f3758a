//! What generated code calls: the thread pool, the copy of a strided argument, and the filling of a large splat.
//!
//! This file is compiled twice: into rilm for the JIT, and by itself into the bitcode that built libraries carry.
//! So it uses `core` and libc only, cannot panic, and but for the hint in a spin loop is the same on every processor.

use core::ffi::{c_char, c_int, c_void};
use core::ptr::{null, null_mut};
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicI32, AtomicI64, AtomicPtr, AtomicUsize};

pub type Task = unsafe extern "C" fn(context: *mut c_void, index: i64);

const MAX_THREADS: usize = 256;
/// A worker without work sleeps after this long. Waking it takes as long as a small kernel.
const SPIN_NANOSECONDS: i64 = 300_000;
/// Some tens of microseconds: a task that is under way usually ends before a waiting thread gives up its core.
const POLLS_BETWEEN_YIELDS: u32 = 1024;
/// Set in [`Pool::gate`] while workers may join the job.
const OPEN: usize = 1 << 31;

unsafe extern "C" {
    safe fn getpid() -> c_int;
    safe fn sched_yield() -> c_int;
    fn sched_getaffinity(pid: c_int, size: usize, mask: *mut u64) -> c_int;
    safe fn clock_gettime(clock: c_int, seconds_and_nanoseconds: &mut [i64; 2]) -> c_int;
    fn getenv(name: *const c_char) -> *const c_char;
    safe fn calloc(count: usize, size: usize) -> *mut c_void;
    fn free(memory: *mut c_void);
    fn atoi(text: *const c_char) -> c_int;
    fn pthread_create(
        thread: *mut usize,
        attributes: *const c_void,
        start: extern "C" fn(*mut c_void) -> *mut c_void,
        argument: *mut c_void,
    ) -> c_int;
    fn pthread_join(thread: usize, result: *mut *mut c_void) -> c_int;
    fn sem_init(semaphore: *const Semaphore, shared: c_int, value: u32) -> c_int;
    fn sem_post(semaphore: *const Semaphore) -> c_int;
    fn sem_wait(semaphore: *const Semaphore) -> c_int;
}

/// Room for a `sem_t`.
#[repr(C)]
struct Semaphore([AtomicI64; 4]);

/// One thread, and the tasks that it runs first. A thread gets the same part of each job, so its cache stays warm.
#[repr(align(128))]
struct Share {
    next: AtomicI64,
    end: AtomicI64,
    thread: AtomicUsize,
}

struct Pool {
    /// The id of the process while one of its threads uses the pool. After a fork, a stale id counts as free.
    holder: AtomicI32,
    /// The process in which the workers run.
    process: AtomicI32,
    /// The workers and the caller.
    threads: AtomicUsize,
    /// [`OPEN`], plus the number of workers in the job.
    gate: AtomicUsize,
    jobs: AtomicUsize,
    task: AtomicPtr<c_void>,
    context: AtomicPtr<c_void>,
    stopping: AtomicBool,
    sleepers: AtomicUsize,
    alarm: Semaphore,
    shares: [Share; MAX_THREADS],
}

// SAFETY: every field is made of atomics, for which zero is valid.
static POOL: Pool = unsafe { core::mem::zeroed() };

/// Runs at `dlclose` and at exit, so that no worker outlives its code.
#[used]
#[unsafe(link_section = ".fini_array")]
static STOP: extern "C" fn() = stop;

/// Calls `task(context, index)` for each index below `count`. A caller that finds the pool busy runs alone.
///
/// # Safety
/// Those calls must be safe to make at the same time, on any threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rilm_parallel_for(task: Task, context: *mut c_void, count: i64) {
    if count > 1 && POOL.acquire() {
        POOL.run(task, context, count);
        POOL.holder.store(0, Release);
        return;
    }
    for index in 0..count {
        // SAFETY: the caller's promise.
        unsafe { task(context, index) };
    }
}

impl Pool {
    fn acquire(&self) -> bool {
        let process = getpid();
        self.holder.swap(process, Acquire) != process
    }

    fn share(&self, thread: usize) -> &Share {
        &self.shares[thread % MAX_THREADS]
    }

    fn run(&self, task: Task, context: *mut c_void, count: i64) {
        let process = self.holder.load(Relaxed);
        if self.process.swap(process, Relaxed) != process {
            self.start();
        }
        let threads = self.threads.load(Relaxed).max(1);
        let boundary = |thread: usize| (count as usize * thread / threads) as i64;
        for thread in 0..threads {
            self.share(thread).next.store(boundary(thread), Relaxed);
            self.share(thread).end.store(boundary(thread + 1), Relaxed);
        }
        self.task.store(task as *mut c_void, Relaxed);
        self.context.store(context, Relaxed);
        self.gate.store(OPEN, Release);
        self.announce();
        self.work(0);
        // Only workers that have joined are waited for, so one that is slow to wake costs nothing.
        self.gate.fetch_and(!OPEN, Relaxed);
        while !poll(|| self.gate.load(Acquire) == 0) {}
    }

    #[cold]
    fn start(&self) {
        self.gate.store(0, Relaxed);
        self.sleepers.store(0, Relaxed);
        // SAFETY: no worker of this process exists yet, so nobody waits on the semaphore.
        unsafe { sem_init(&self.alarm, 0, 0) };
        // SAFETY: the handle's slot lives as long as the pool, and `worker` takes any argument.
        let spawn = |thread| unsafe { pthread_create(self.share(thread).thread.as_ptr(), null(), worker, thread as _) };
        let threads = 1 + (1..wanted_threads().min(MAX_THREADS)).take_while(|&thread| spawn(thread) == 0).count();
        self.threads.store(threads, Relaxed);
    }

    #[inline(never)]
    fn announce(&self) {
        self.jobs.fetch_add(1, SeqCst);
        for _ in 0..self.sleepers.swap(0, SeqCst) {
            // SAFETY: `start` has initialised the semaphore.
            unsafe { sem_post(&self.alarm) };
        }
    }

    /// Runs the thread's own share, then what is left of the others'.
    #[inline(never)]
    fn work(&self, thread: usize) {
        // SAFETY: `run` stored a `Task` before it opened the gate.
        let task = unsafe { core::mem::transmute::<*mut c_void, Task>(self.task.load(Relaxed)) };
        let (context, threads) = (self.context.load(Relaxed), self.threads.load(Relaxed).max(1));
        for step in 0..threads {
            let share = self.share((thread + step) % threads);
            loop {
                let index = share.next.fetch_add(1, Relaxed);
                if index >= share.end.load(Relaxed) {
                    break;
                }
                // SAFETY: the promise of `rilm_parallel_for`'s caller, who waits until this thread leaves the job.
                unsafe { task(context, index) };
            }
        }
    }

    /// Returns once a job after `seen` has been announced.
    fn wait(&self, seen: usize) {
        let is_news = || self.jobs.load(SeqCst) != seen;
        loop {
            let start = nanoseconds();
            while nanoseconds() - start < SPIN_NANOSECONDS {
                if poll(is_news) {
                    return;
                }
            }
            self.sleepers.fetch_add(1, SeqCst);
            // Leaving without the wait earns a spare post, which only ends a later sleep early.
            if !is_news() {
                // SAFETY: `start` has initialised the semaphore.
                unsafe { sem_wait(&self.alarm) };
            }
        }
    }
}

/// Watches for a moment, and gives up the core if the condition did not come true.
fn poll(condition: impl Fn() -> bool) -> bool {
    for _ in 0..POLLS_BETWEEN_YIELDS {
        if condition() {
            return true;
        }
        core::hint::spin_loop();
    }
    sched_yield();
    false
}

fn nanoseconds() -> i64 {
    const MONOTONIC: c_int = 1;
    let mut time = [0; 2];
    clock_gettime(MONOTONIC, &mut time);
    time[0] * 1_000_000_000 + time[1]
}

extern "C" fn worker(thread: *mut c_void) -> *mut c_void {
    loop {
        let seen = POOL.jobs.load(SeqCst);
        if POOL.stopping.load(SeqCst) {
            return null_mut();
        }
        if POOL.gate.fetch_update(Acquire, Relaxed, |gate| (gate & OPEN != 0).then_some(gate + 1)).is_ok() {
            POOL.work(thread as usize);
            POOL.gate.fetch_sub(1, Release);
        }
        POOL.wait(seen);
    }
}

/// Keeps the pool, so that any later caller runs alone.
extern "C" fn stop() {
    if POOL.process.load(Relaxed) == getpid() && POOL.acquire() {
        POOL.stopping.store(true, SeqCst);
        POOL.announce();
        for thread in 1..POOL.threads.load(Relaxed) {
            // SAFETY: `start` made this thread in this process, and nobody else joins it.
            unsafe { pthread_join(POOL.share(thread).thread.load(Relaxed), null_mut()) };
        }
    }
}

/// `RILM_THREADS`, or else the number of cores that the caller may run on.
fn wanted_threads() -> usize {
    let mut cores = [0u64; 16];
    // SAFETY: the name is a C string, as is a result that is not null; the mask has the size that is given.
    unsafe {
        let setting = getenv(c"RILM_THREADS".as_ptr());
        if !setting.is_null()
            && let count @ 1.. = atoi(setting)
        {
            return count as usize;
        }
        sched_getaffinity(0, size_of_val(&cores), cores.as_mut_ptr());
    }
    cores.iter().map(|word| word.count_ones() as usize).sum()
}

/// Copies a strided array to `target` in row-major order, and returns the end of the copy.
///
/// # Safety
/// `sizes` and `strides` hold `rank` entries that describe the array at `source`, and `target` has room for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rilm_gather(
    mut target: *mut u8,
    source: *const u8,
    element_bytes: usize,
    rank: usize,
    sizes: *const isize,
    strides: *const isize,
) -> *mut u8 {
    // SAFETY: the caller's promise, which then holds for each row too.
    unsafe {
        if rank == 0 {
            target.copy_from_nonoverlapping(source, element_bytes);
            return target.add(element_bytes);
        }
        for index in 0..*sizes {
            let row = source.wrapping_offset(index * *strides * element_bytes as isize);
            target = rilm_gather(target, row, element_bytes, rank - 1, sizes.add(1), strides.add(1));
        }
    }
    target
}

/// The buffer that `slot` keeps. The first call makes it, of one element repeated. Null if memory has run out.
///
/// # Safety
/// `element` has `element_bytes` bytes, of which `bytes` is a multiple, and `alignment` is a power of two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rilm_splat(
    slot: &AtomicPtr<u8>,
    element: *const u8,
    element_bytes: usize,
    bytes: usize,
    alignment: usize,
) -> *mut u8 {
    let known = slot.load(Acquire);
    let allocated = if known.is_null() { calloc(bytes.saturating_add(alignment), 1) } else { null_mut() };
    if allocated.is_null() {
        return known;
    }
    // SAFETY: the allocation has `bytes` after any padding, and no other thread sees it before the exchange.
    unsafe {
        let buffer = allocated.cast::<u8>().add(allocated.addr().wrapping_neg() & (alignment - 1));
        // Zeros are left untouched, so they take no memory until they are used.
        if (0..element_bytes).any(|at| *element.add(at) != 0) {
            buffer.copy_from_nonoverlapping(element, element_bytes);
            let mut filled = element_bytes;
            while filled < bytes {
                buffer.add(filled).copy_from_nonoverlapping(buffer, filled.min(bytes - filled));
                filled *= 2;
            }
        }
        let Err(another) = slot.compare_exchange(null_mut(), buffer, AcqRel, Acquire) else { return buffer };
        free(allocated);
        another
    }
}

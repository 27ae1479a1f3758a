//! Leaving generated code early: on a failed check, or on a crash.
//!
//! Generated code runs under a `_setjmp`, on the caller's thread and in each task. The way out is a `_longjmp`, which
//! skips only generated frames and frames of this file that hold nothing to drop.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use rilm_runtime::embedded::{Task, rilm_parallel_for};

/// [`crate::translate::GUARD`].
pub(crate) type Guard = unsafe extern "C" fn(jump_buffer: *mut c_void, task: Task, context: *mut c_void, index: i64);

/// Does an op's job for generated code, given its index and its slots. False ends the run.
pub(crate) type Host<'a> = &'a (dyn Fn(usize, *const *mut u8) -> bool + Sync);

const SIGNALS: [c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGABRT];

unsafe extern "C" {
    fn _longjmp(jump_buffer: *mut c_void, value: c_int) -> !;
}

/// One call of generated code, on all its threads.
struct Run<'a> {
    guard: Guard,
    host: Host<'a>,
    has_ended: AtomicBool,
    signal: AtomicI32,
}

struct Frame<'a> {
    run: &'a Run<'a>,
    /// Room for a `jmp_buf`.
    jump_buffer: UnsafeCell<[u128; 32]>,
}

thread_local! {
    static FRAME: Cell<*const Frame<'static>> = const { Cell::new(std::ptr::null()) };
}

/// Calls `entry(slots, 0)`, and returns the signal that ended it, if one did.
///
/// # Safety
/// `guard` and `entry` are generated code, and `slots` is what `entry` expects.
pub(crate) unsafe fn call(guard: Guard, entry: Task, slots: *mut c_void, host: Host<'_>) -> Option<c_int> {
    previous_handlers();
    let run = Run { guard, host, has_ended: AtomicBool::new(false), signal: AtomicI32::new(0) };
    // SAFETY: the caller's promise.
    unsafe { run.guarded(entry, slots, 0) };
    Some(run.signal.into_inner()).filter(|&signal| signal != 0)
}

impl Run<'_> {
    /// # Safety
    /// The call of the task is safe.
    unsafe fn guarded(&self, task: Task, context: *mut c_void, index: i64) {
        let frame = Frame { run: self, jump_buffer: UnsafeCell::new([0; 32]) };
        let outer = FRAME.replace((&raw const frame).cast());
        // SAFETY: the buffer outlives the call, and the caller vouches for the task.
        unsafe { (self.guard)(frame.jump_buffer.get().cast(), task, context, index) };
        FRAME.set(outer);
    }
}

/// # Safety
/// The result is used only while the generated code that this thread is in goes on running.
unsafe fn frame<'a>() -> Option<&'a Frame<'a>> {
    // SAFETY: `guarded` keeps the pointer valid for that long.
    unsafe { FRAME.get().cast::<Frame<'a>>().as_ref() }
}

impl Frame<'_> {
    /// # Safety
    /// This is the thread's frame, and no Rust frame above its guard holds anything to drop.
    unsafe fn leave(&self) -> ! {
        self.run.has_ended.store(true, Ordering::Relaxed);
        // SAFETY: the guard has filled the buffer and has not returned.
        unsafe { _longjmp(self.jump_buffer.get().cast(), 1) }
    }
}

/// `rilm_host` of generated code.
pub(crate) unsafe extern "C" fn host(op: usize, slots: *const *mut u8) {
    // SAFETY: only generated code calls this, and the host has returned before the jump.
    unsafe {
        let frame = frame().expect("generated code runs under a guard");
        if !(frame.run.host)(op, slots) {
            frame.leave();
        }
    }
}

/// `rilm_fail` of generated code.
pub(crate) unsafe extern "C" fn fail(op: usize) {
    // SAFETY: as for `host`, which refuses an op that comes without slots.
    unsafe { host(op, std::ptr::null()) }
}

/// `rilm_parallel_for` of generated code: the pool's, with each task under a guard.
pub(crate) unsafe extern "C" fn parallel_for(task: Task, context: *mut c_void, count: i64) {
    unsafe extern "C" fn guarded_task(job: *mut c_void, index: i64) {
        // SAFETY: `job` is the tuple below, which lives until all tasks have ended.
        unsafe {
            let &(run, task, context) = &*job.cast::<(&Run<'_>, Task, *mut c_void)>();
            if !run.has_ended.load(Ordering::Relaxed) {
                run.guarded(task, context, index);
            }
        }
    }
    // SAFETY: only generated code calls this, with tasks that may run at the same time.
    unsafe {
        let frame = frame().expect("generated code runs under a guard");
        let mut job = (frame.run, task, context);
        rilm_parallel_for(guarded_task, (&raw mut job).cast(), count);
        if frame.run.has_ended.load(Ordering::Relaxed) {
            frame.leave();
        }
    }
}

/// Installs [`on_signal`] on first use.
fn previous_handlers() -> &'static [libc::sigaction; SIGNALS.len()] {
    static PREVIOUS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();
    // SAFETY: a `sigaction` of zeros is valid, and the handler has the signature that its flags call for.
    PREVIOUS.get_or_init(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        // The handler is left by a jump, which would leave a deferred signal blocked.
        action.sa_flags = libc::SA_ONSTACK | libc::SA_NODEFER;
        SIGNALS.map(|signal| {
            let mut previous = std::mem::zeroed();
            libc::sigaction(signal, &action, &mut previous);
            previous
        })
    })
}

extern "C" fn on_signal(signal: c_int) {
    // SAFETY: with a frame, the signal came from generated code or from what it called, and the run is given up.
    // Without one, the fault is rilm's own: it recurs under the handler that was there before.
    unsafe {
        if let Some(frame) = frame() {
            frame.run.signal.store(signal, Ordering::Relaxed);
            frame.leave();
        }
        for (_, previous) in SIGNALS.iter().zip(previous_handlers()).filter(|(own, _)| **own == signal) {
            libc::sigaction(signal, previous, std::ptr::null_mut());
        }
    }
}

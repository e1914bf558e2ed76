//! Ending with a message, not a crash, when the system refuses memory or a larger file.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const OUT_OF_MEMORY: &[u8] = b"error: there is not enough memory for this
  help: split the input, lower the scenario's counts, or raise `ulimit -v`
";

static EXITS: AtomicBool = AtomicBool::new(false);

/// The system's allocator. Where that fails, Rust would abort.
pub struct Allocator;

/// Makes a failure to allocate the end of the process, with status 1. The workbench does not ask
/// for this, as it can refuse one file and go on.
pub(super) fn exit_when_out_of_memory() {
    EXITS.store(true, Relaxed);
}

/// Makes a write past `ulimit -f` fail like any other, so that its temporary file is removed.
pub(super) fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}

#[inline]
fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() && EXITS.load(Relaxed) {
        give_up();
    }
    memory
}

#[cold]
fn give_up() -> ! {
    // Any other thread that fails meanwhile waits here, so the message is printed once.
    let mut stderr = io::stderr().lock();
    let _ = stderr.write_all(OUT_OF_MEMORY);
    std::process::exit(1)
}

// SAFETY: every call goes to `System` as it is, and so does its result come back.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

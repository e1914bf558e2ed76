//! The system's allocator, with huge pages for large tables and a message when memory runs out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const OUT_OF_MEMORY: &[u8] = b"error: there is not enough memory for this
  help: split the input, lower the scenario's counts, or raise `ulimit -v`
";

const WORTH_HUGE_PAGES: usize = 2 << 20;

static EXITS: AtomicBool = AtomicBool::new(false);

/// The program's global allocator. The library leaves that choice to its users.
pub struct Allocator;

/// Makes a failure to allocate end the process with status 1, where Rust would abort. The workbench does not ask
/// for this, as it can refuse one file and go on.
pub(super) fn exit_when_out_of_memory() {
    EXITS.store(true, Relaxed);
}

#[inline]
fn checked(memory: *mut u8, size: usize) -> *mut u8 {
    if memory.is_null() && EXITS.load(Relaxed) {
        give_up();
    }
    if size >= WORTH_HUGE_PAGES && !memory.is_null() {
        ask_for_huge_pages(memory, size);
    }
    memory
}

/// Faulting large tables in by 4 KiB, and missing the TLB in them, is much of a large run's time.
#[cfg(target_os = "linux")]
#[cold]
fn ask_for_huge_pages(memory: *mut u8, size: usize) {
    const PAGE: usize = 4096;
    // The whole of the block's mapping, since one that is split can no longer grow in place.
    let before = memory.addr() % PAGE;
    // SAFETY: these pages are mapped, and the advice changes neither their content nor their access.
    unsafe {
        libc::madvise(memory.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE)
    };
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: *mut u8, _: usize) {}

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
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(memory, layout, size) }, size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

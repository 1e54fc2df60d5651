//! Advice to Linux that makes a call quicker. If it is refused, as by a kernel before 5.14, or on
//! another system, nothing else changes.
//!
//! Pages that are fetched in one call cost about half of what they do when touched one by one.

#![cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "advice to the kernel and to malloc")
)]

// Where `build.rs` starts the process. Before `main`, libc relocates some 400 KB of tables, so no
// Rust can run yet. This fetches those pages, and goes on to the usual start with the stack and
// `rdx` as they were.
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
std::arch::global_asm!(
    ".pushsection .text.hookcage_entry, \"ax\"",
    ".globl hookcage_entry",
    "hookcage_entry:",
    "mov r12, rdx",
    "lea rdi, [rip + __init_array_start]",
    "and rdi, -4096",
    "lea rsi, [rip + _DYNAMIC]",
    "sub rsi, rdi",
    "mov edx, {populate}",
    "mov eax, {madvise}",
    "syscall",
    "mov rdx, r12",
    "jmp _start",
    ".popsection",
    populate = const libc::MADV_POPULATE_WRITE,
    madvise = const libc::SYS_madvise,
);

/// Makes this many bytes ready for the allocations that follow.
pub fn prepare_heap(bytes: usize) {
    /// Less than that is likely to be there already.
    const LEAST: usize = 64 << 10;

    if bytes >= LEAST {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        heap::populate(bytes);
    }
}

/// Has the next few megabytes allocated in huge pages, which cost about a tenth as much. It gives
/// up some address space for good, so call it once.
pub fn expect_megabytes() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::use_huge_pages();
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap {
    use std::sync::Once;

    /// What malloc holds on to. It would give back anything over 128 KiB, and fault it in again.
    const KEPT: usize = 16 << 20;

    const HUGE_PAGE: usize = 2 << 20;

    /// Where the next allocations will be, once it is dropped.
    fn room(bytes: usize) -> Vec<u8> {
        static KEEP: Once = Once::new();
        // SAFETY: they change only where malloc gets its memory.
        KEEP.call_once(|| unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, KEPT as _);
            libc::mallopt(libc::M_TRIM_THRESHOLD, KEPT as _);
        });
        let mut room = Vec::new();
        let _ = room.try_reserve_exact(bytes.min(KEPT * 3 / 4));
        room
    }

    fn advise(room: &mut Vec<u8>, advice: libc::c_int) {
        let start = room.as_mut_ptr().map_addr(|at| at & !(rustix::param::page_size() - 1));
        // SAFETY: the pages hold `room`, and neither advice changes a byte of them.
        unsafe { libc::madvise(start.cast(), room.capacity(), advice) };
    }

    pub fn populate(bytes: usize) {
        advise(&mut room(bytes), libc::MADV_POPULATE_WRITE);
    }

    pub fn use_huge_pages() {
        let mut room = room(KEPT);
        advise(&mut room, libc::MADV_HUGEPAGE);
        // What lies before the first of them is taken out of use.
        room.shrink_to(room.as_ptr().align_offset(HUGE_PAGE));
        std::mem::forget(room);
    }
}

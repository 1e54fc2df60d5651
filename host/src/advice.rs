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
        populate(bytes);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn populate(bytes: usize) {
    /// What malloc holds on to. It would give back anything over 128 KiB, and fault it in again.
    const KEPT: usize = 4 << 20;

    // SAFETY: they change only where malloc gets its memory.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, KEPT as _);
        libc::mallopt(libc::M_TRIM_THRESHOLD, KEPT as _);
    }
    let mut room = Vec::<u8>::with_capacity(bytes.min(KEPT * 3 / 4));
    let start = room.as_mut_ptr().map_addr(|address| address & !(rustix::param::page_size() - 1));
    // SAFETY: the pages hold `room`, and the advice changes no byte of them.
    unsafe { libc::madvise(start.cast(), room.capacity(), libc::MADV_POPULATE_WRITE) };
}

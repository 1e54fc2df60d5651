//! Asks Linux for pages in one call, which costs about a third of touching them one by one.
//!
//! It is only advice. Before Linux 5.14 it is refused, and the pages come as they are touched.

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
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn heap(bytes: usize) {
    /// What malloc holds on to. It would give back anything over 128 KiB, and fault it in again.
    const KEPT: usize = 4 << 20;

    // SAFETY: they change only where malloc gets its memory.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, KEPT as _);
        libc::mallopt(libc::M_TRIM_THRESHOLD, KEPT as _);
    }
    let mut room = Vec::<u8>::with_capacity(bytes.min(KEPT / 2));
    let start = room.as_mut_ptr().map_addr(|address| address & !(rustix::param::page_size() - 1));
    // SAFETY: the pages hold `room`, and the advice changes no byte of them.
    unsafe { libc::madvise(start.cast(), room.capacity(), libc::MADV_POPULATE_WRITE) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn heap(_bytes: usize) {}

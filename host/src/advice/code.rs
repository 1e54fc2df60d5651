//! The pages of the binary, and of compiled policies.

#![expect(unsafe_code, reason = "advice to the kernel")]

use std::fs::File;
use std::path::Path;

use memmap2::{Advice, Mmap};

// Where `build.rs` starts the process. Before `main`, libc relocates some 400 KB of tables, so no
// Rust can run yet. This fetches those pages, the variables and some stack, and goes on to the usual
// start with the stack and `rdx` as they were.
#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(
    ".macro hookcage_fetch start, end",
    "lea rdi, \\start",
    "and rdi, -4096",
    "lea rsi, \\end",
    "sub rsi, rdi",
    "mov edx, {populate}",
    "mov eax, {madvise}",
    "syscall",
    ".endm",
    ".pushsection .text.hookcage_entry, \"ax\"",
    ".globl hookcage_entry",
    "hookcage_entry:",
    "mov r12, rdx",
    "hookcage_fetch [rip+__init_array_start], [rip+_DYNAMIC]",
    "hookcage_fetch [rip+__data_start], [rip+_end]",
    "hookcage_fetch [rsp-32768], [rsp]",
    "mov rdx, r12",
    "jmp _start",
    ".popsection",
    populate = const libc::MADV_POPULATE_WRITE,
    madvise = const libc::SYS_madvise,
);

// `build.rs` sends `pthread_getattr_np` here, and this fails its first call. That is Rust's runtime
// asking where the main stack ends, for which glibc would read /proc/self/maps. The answer only puts
// a name to an overflow, which is then a plain SIGSEGV. In the hook, `failsafe` answers that.
#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(
    ".pushsection .text.hookcage_stack, \"ax\"",
    ".globl __wrap_pthread_getattr_np",
    ".weak __real_pthread_getattr_np",
    ".lcomm hookcage_was_asked, 4",
    "__wrap_pthread_getattr_np:",
    "lock bts dword ptr [rip+hookcage_was_asked], 0",
    "jc __real_pthread_getattr_np@PLT",
    "mov eax, {unknown}",
    "ret",
    ".popsection",
    unknown = const libc::ENOSYS,
);

/// Has the constants and the code that calls use kept in a huge page each, which later processes map
/// with two faults and not fifty. That takes some milliseconds, and lasts while they stay in memory.
pub fn gather_code() {
    #[cfg(target_arch = "x86_64")]
    if cfg!(is_laid_out) {
        unsafe extern "C" {
            static __ehdr_start: u8;
            static hookcage_entry: u8;
        }
        let (size, first) = (super::HUGE_PAGE, &raw const __ehdr_start);
        let code = (&raw const hookcage_entry).map_addr(|at| at & !(size - 1));
        for page in [first, code] {
            // SAFETY: it changes no byte.
            unsafe { libc::madvise(page.cast_mut().cast(), size, libc::MADV_COLLAPSE) };
        }
    }
}

/// Reads a file into large pages, unless it is in memory already.
pub fn read_ahead(path: &Path) {
    // SAFETY: no byte of the mapping is looked at.
    if let Ok(map) = File::open(path).and_then(|file| unsafe { Mmap::map(&file) }) {
        let _ = map.advise(Advice::HugePage).and_then(|()| map.advise(Advice::PopulateRead));
    }
}

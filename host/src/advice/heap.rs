//! The pages that malloc hands out.

#![expect(unsafe_code, reason = "advice to the kernel and to malloc")]

use std::sync::Once;

use super::HUGE_PAGE;

/// What malloc holds on to. It would give back anything over 128 KiB, and fault it in again.
const KEPT: usize = 16 << 20;

/// Fewer bytes than this are likely to be ready already.
const LEAST: usize = 64 << 10;

/// Makes this many bytes ready for the allocations that follow.
pub fn prepare_heap(bytes: usize) {
    if bytes >= LEAST {
        advise(&mut room(bytes), libc::MADV_POPULATE_WRITE);
    }
}

/// Has the next few megabytes allocated in huge pages. It gives up some address space for good, so
/// call it once.
pub fn expect_megabytes() {
    let mut room = room(KEPT);
    advise(&mut room, libc::MADV_HUGEPAGE);
    // What lies before the first of them is taken out of use.
    room.shrink_to(room.as_ptr().align_offset(HUGE_PAGE));
    std::mem::forget(room);
}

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

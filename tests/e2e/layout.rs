//! How the linker has laid the optimised binary out. Linux refuses a huge page in silence.

use memchr::memmem;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};

use crate::lab::{BINARY, DEBUG_BINARY};

const HUGE_PAGE: u64 = 2 << 20;

#[test]
fn the_constants_and_the_hot_code_each_have_a_huge_page() {
    let bytes = std::fs::read(BINARY).unwrap();
    let binary = ElfFile64::<Endianness>::parse(&*bytes).ok();
    let is_by_lld = |binary: &ElfFile64| {
        let comment = binary.section_by_name(".comment");
        comment.is_some_and(|comment| memmem::find(comment.data().unwrap(), b"LLD").is_some())
    };
    let is_measured = cfg!(all(target_arch = "x86_64", target_env = "gnu"));
    let Some(binary) = binary.filter(|one| is_measured && BINARY != DEBUG_BINARY && is_by_lld(one))
    else {
        return eprintln!("SKIPPED: only LLD lays a binary out, and only for release on x86-64");
    };
    let hot = binary.section_by_name(".text.hot").expect("host/build.rs has not laid it out");
    let (offset, _) = hot.file_range().unwrap();
    assert_eq!([hot.address() % HUGE_PAGE, offset % HUGE_PAGE], [0, 0]);
    assert_eq!(binary.entry() / HUGE_PAGE, hot.address() / HUGE_PAGE);
    let constants = binary.section_by_name(".rodata").unwrap();
    assert!(constants.address() + constants.size() <= HUGE_PAGE, "{constants:?}");
}

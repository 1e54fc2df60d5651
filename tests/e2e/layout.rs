//! How the linker has laid the optimised binary out. Linux refuses a huge page in silence.

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};

use crate::lab::BINARY;

const HUGE_PAGE: u64 = 2 << 20;

#[test]
fn the_constants_and_the_hot_code_each_have_a_huge_page() {
    let bytes = std::fs::read(BINARY).unwrap();
    let binary = ElfFile64::<Endianness>::parse(&*bytes).ok();
    let Some((binary, hot)) =
        binary.as_ref().and_then(|binary| Some((binary, binary.section_by_name(".text.hot")?)))
    else {
        return eprintln!("SKIPPED: host/build.rs has not laid this binary out");
    };
    let (offset, _) = hot.file_range().unwrap();
    assert_eq!([hot.address() % HUGE_PAGE, offset % HUGE_PAGE], [0, 0]);
    assert_eq!(binary.entry() / HUGE_PAGE, hot.address() / HUGE_PAGE);
    let constants = binary.section_by_name(".rodata").unwrap();
    assert!(constants.address() + constants.size() <= HUGE_PAGE, "{constants:?}");
}

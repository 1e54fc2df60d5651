//! Shell text, through the parser, the tables of programs and the reader of inline code.

#![no_main]

use hookcage_actions::Operation;
use hookcage_fuzz::{PROJECT, derive};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hookcage_fuzz::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    derive(vec![Operation::Shell(String::from_utf8_lossy(bytes).into())], PROJECT);
});

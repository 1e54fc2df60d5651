//! A patch in the format of `apply_patch`.

#![no_main]

use hookcage_actions::Operation;
use hookcage_contract::{Action, Unresolved};
use hookcage_fuzz::{PROJECT, derive};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hookcage_fuzz::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let actions = |text: &str| derive(vec![Operation::Patch(text.into())], PROJECT);
    let found = actions(&text);
    assert!(!found.iter().any(|action| matches!(action, Action::Run(_))));

    let is_fault = |action: &Action| matches!(action, Action::Unknown(unknown) if unknown.what == Unresolved::Syntax);
    let is_framed = text.contains("*** Begin Patch") && text.contains("*** End Patch");
    assert!(is_framed || found.iter().any(is_fault));
    // What is written to a device is no action.
    assert!(!found.is_empty() || text.contains("dev"), "it has no fault, and does nothing");

    if !text.contains('\r') {
        assert_eq!(actions(&text.replace('\n', "\r\n")), found);
    }
});

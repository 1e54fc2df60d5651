//! One byte that picks the hook's arguments, and then an agent's event.

#![no_main]

use hookcage_actions::Operation;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hookcage_fuzz::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [entry, event @ ..] = bytes
        && let Some((cwd, mut operations)) = hookcage::fuzzing::event(*entry, event)
    {
        // Shell text has a target of its own, and would take most of this one's time.
        operations.retain(|operation| !matches!(operation, Operation::Shell(_)));
        hookcage_fuzz::derive(operations, &cwd);
    }
});

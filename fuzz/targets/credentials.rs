//! Any text, searched for credentials.

#![no_main]

use hookcage_credentials::{find, has_marker, marker, redacted};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hookcage_fuzz::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (mut expected, mut done) = (String::new(), 0);
    for secret in find(&text) {
        assert!(done <= secret.range.start, "{secret:?} is out of order");
        assert!(
            text.get(secret.range.clone()).is_some_and(|value| !value.is_empty()),
            "{secret:?}"
        );
        assert!(has_marker(&marker(secret.kind)), "{secret:?}");
        expected.extend([&text[done..secret.range.start], &marker(secret.kind)]);
        done = secret.range.end;
    }
    assert_eq!(redacted(&text), expected + &text[done..]);
});

//! A hookify rule file and, after a NUL, the text that it is tried on.

#![no_main]

/// A policy is no library, so its modules are compiled in.
#[path = "../../policies/hookify/src"]
#[expect(dead_code, reason = "the rest of the policy is left out")]
mod policy {
    pub mod parse;
    pub mod rule;
    pub mod subject;
}

use hookcage_conditions::{Fields, Pattern, Search, rule_id};
use hookcage_sdk::{EventKind, testing};
use policy::{parse, rule, subject};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hookcage_fuzz::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let (file, sample) = input.split_once('\0').unwrap_or((&input, ""));
    let rule = parse::rule(file);
    hookcage_manifest::check_name(&rule_id(rule.name)).unwrap();
    assert!(file.contains(rule.message()) || rule.message() == "unnamed");

    let event = match rule.event.map(|event| event.text) {
        Some("file") => testing::pre_tool().tool("Edit").edit("src/a.ts", "old", sample),
        Some("prompt") => testing::event(EventKind::Prompt).prompt(sample),
        Some("stop") => testing::event(EventKind::Stop).earlier_call("Bash", sample),
        _ => testing::pre_tool().tool("Bash").command(sample),
    };
    let event = event.build();
    let texts = subject::Texts::of(Fields::of(&event));
    let outcome = |rule: &rule::Rule| (rule.blocks, rule.hits(&texts).map_err(|fault| fault.line));
    let found = outcome(&rule);
    if let (_, Err(line)) = found {
        assert!((1..=file.split(['\n', '\r']).count()).contains(&line));
    }
    if !file.contains('\r') {
        assert_eq!(outcome(&parse::rule(&file.replace('\n', "\r\n"))), found);
    }
    rule.pattern.iter().for_each(|pattern| check_shortcuts(pattern.text, sample));
});

/// The translation has shortcuts for what is outside all groups. They must change no answer.
fn check_shortcuts(pattern: &str, sample: &str) {
    let search = |pattern: &str| Pattern::ignoring_case(pattern).is_in(sample);
    if let (Ok(quick), Ok(full)) = (search(pattern), search(&format!("(?:{pattern})"))) {
        assert_eq!(quick, full, "{pattern:?} on {sample:?}");
    }
}

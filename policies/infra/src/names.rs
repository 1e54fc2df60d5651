//! What a name says about the thing that it names.

use hookcage_sdk::{listed, wildcard};

const PRODUCTION: &str = "prod production prd";
/// Words that turn the next one around, as in `non-prod`.
const NEGATIONS: &str = "non pre no not";
/// Data that nobody keeps.
pub const TEMPORARY: &str = "tmp temp temporary scratch throwaway";
/// Databases and volumes that tests make anew.
const TESTS: &str = "test tests testing testdb e2e ci ephemeral";
/// Infrastructure that is made to be thrown away.
const DEVELOPMENT: &str = "local localhost dev devel development preview sandbox pr";
/// Clusters and clouds that run on the user's own machine.
const EMULATORS: &str = "kind kind-* k3d-* minikube* docker-desktop rancher-desktop orbstack colima \
    microk8s localstack *localhost:4566* *127.0.0.1:4566* *//localstack*";

/// The words of a name in lower case. Punctuation and camel case part them, and a number at the
/// end is dropped.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()) {
        let part = part.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut start = 0;
        for (index, pair) in part.as_bytes().windows(2).enumerate() {
            if !pair[0].is_ascii_uppercase() && pair[1].is_ascii_uppercase() {
                words.push(part[start..=index].to_ascii_lowercase());
                start = index + 1;
            }
        }
        words.extend((start < part.len()).then(|| part[start..].to_ascii_lowercase()));
    }
    words
}

/// The first of `words` that is in a list.
pub fn find<'a>(words: &'a [String], list: &str) -> Option<&'a str> {
    words.iter().map(String::as_str).find(|word| listed(list, word))
}

/// Whether a word of a name is in a list.
pub fn says(name: &str, list: &str) -> bool {
    find(&words(name), list).is_some()
}

/// Whether a word fits one of some patterns, which spaces or `|` part. A `*` may start or end each.
pub fn fits(patterns: &str, word: &str) -> bool {
    patterns.split([' ', '|']).any(|pattern| {
        let core = pattern.trim_matches('*');
        match (pattern.starts_with('*'), pattern.ends_with('*')) {
            (true, true) => word.contains(core),
            (true, false) => word.ends_with(core),
            (false, true) => word.starts_with(core),
            (false, false) => !word.is_empty() && word == core,
        }
    })
}

/// The word or the user's glob by which a name means production. It is safe to quote.
pub fn production(name: &str, globs: &[String]) -> Option<String> {
    if name == "live" || name.ends_with("=live") {
        return Some("live".into());
    }
    let mut negated = false;
    for word in words(name) {
        if !negated && listed(PRODUCTION, &word) {
            return Some(word);
        }
        negated = listed(NEGATIONS, &word);
    }
    let parts = || name.split(['/', ':', '@', '=', ',']).chain(name.split(['-', '_', '.', '/']));
    let matches = |glob: &&String| parts().chain([name]).any(|part| wildcard(glob, part));
    globs.iter().find(matches).cloned()
}

/// Whether a name is plainly that of test or temporary data.
pub fn is_temporary(name: &str) -> bool {
    name.contains(":memory:") || says(name, TEMPORARY) || says(name, TESTS)
}

/// Whether a name is plainly that of local, development, test or preview infrastructure.
pub fn is_disposable(name: &str) -> bool {
    is_temporary(name) || says(name, DEVELOPMENT) || name.contains("127.0.0.1")
}

/// Whether a name is that of a cluster or cloud on the user's own machine.
pub fn is_emulator(name: &str) -> bool {
    fits(EMULATORS, name)
}

/// A name cut short and cleaned, for a reason to quote.
pub fn short(name: &str) -> String {
    let plain = |c: &char| c.is_ascii_alphanumeric() || "-_./:* ".contains(*c);
    name.rsplit('@').next().unwrap_or(name).chars().take_while(plain).take(64).collect()
}

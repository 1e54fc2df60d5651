//! The globs and command-line options that hookcage and its policies both match.

mod glob;
mod options;

pub use glob::{Anchors, Glob, Named, below};
pub use options::Options;

/// Whether `name` is in a list whose items are parted by spaces.
pub fn listed(list: &str, name: &str) -> bool {
    !name.is_empty()
        && list.as_bytes().split(|byte| *byte == b' ').any(|item| item == name.as_bytes())
}

/// Whether a pattern matches all of a text that is not a path, so that `*` matches slashes too.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    fast_glob::glob_match(pattern.replace('/', "\0"), text.replace('/', "\0"))
}

/// Whether a tool's name matches, in any case, one of the [`wildcard`]s that pipes part.
pub fn is_named(pattern: &str, tool: &str) -> bool {
    let tool = tool.to_ascii_lowercase();
    pattern.to_ascii_lowercase().split('|').any(|one| wildcard(one.trim(), &tool))
}

/// Whether a pattern matches a command. `*` stays within one word, and `**` is any number of words.
pub fn matches_words(pattern: &str, words: &[String]) -> bool {
    let as_path = |words: &mut dyn Iterator<Item = &str>| {
        Vec::from_iter(words.map(|word| word.replace('/', "\0"))).join("/")
    };
    fast_glob::glob_match(
        as_path(&mut pattern.split_whitespace()),
        as_path(&mut words.iter().map(String::as_str)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_item_is_listed() {
        let list = "--force-with-lease --force -f";
        assert!(listed(list, "--force") && listed(list, "-f"));
        assert!(["", "force", "--forc", "--force -f"].iter().all(|name| !listed(list, name)));
    }

    #[test]
    fn a_wildcard_crosses_slashes() {
        assert!(wildcard("git push * wip/*", "git push -f origin wip/a/b"));
        assert!(!wildcard("git push * wip/*", "git push -f origin main"));
    }
}

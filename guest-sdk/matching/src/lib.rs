//! The globs and command-line options that hookcage and its policies both match.

mod glob;
mod names;
mod options;

pub use glob::{Anchors, Glob, Named, below, check_choices};
pub use names::{file_name, is_rebuilt, tool_names};
pub use options::Options;

/// Whether `name` is in a list whose items are parted by spaces.
pub fn listed(list: &str, name: &str) -> bool {
    const ONES: u64 = u64::MAX / 0xff;
    let (list, name) = (list.as_bytes(), name.as_bytes());
    let Some(&first) = name.first() else { return false };
    let is_at = |at: usize| {
        list[at] == first
            && (at == 0 || list[at - 1] == b' ')
            && list.get(at + name.len()).is_none_or(|next| *next == b' ')
            && list[at..].starts_with(name)
            && !name.contains(&b' ')
    };
    // Policies search long tables, and pay for each step, so this looks at eight bytes at once.
    let (words, rest) = list.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(first));
        let mut zeroes = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        while zeroes != 0 {
            if is_at(index * 8 + zeroes.trailing_zeros() as usize / 8) {
                return true;
            }
            zeroes &= zeroes - 1;
        }
    }
    (list.len() - rest.len()..list.len()).any(is_at)
}

/// Whether a pattern matches all of a text that is not a path, so that `*` matches slashes too.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    if !text.contains('/') && !pattern.contains('/') {
        return fast_glob::glob_match(pattern, text);
    }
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
    fn an_item_is_found_at_any_place() {
        let items = "a ab b` ba é aab abc `a cab abcdefghijk b";
        for start in (0..items.len()).filter(|at| items.is_char_boundary(*at)) {
            for name in items.split(' ').chain(["c", "aa", "abcdefghij"]) {
                let list = &items[start..];
                assert_eq!(
                    listed(list, name),
                    list.split(' ').any(|item| item == name),
                    "{name} in {list}"
                );
            }
        }
    }

    #[test]
    fn braces_that_multiply_are_refused() {
        let is_taken = |glob: String| Glob::try_from(glob).is_ok();
        assert!(is_taken("{a,b,c,d}".repeat(6)) && is_taken(r"\{a,b,c,d\}[{,,,}]".repeat(7)));
        for group in ["{a,b,c,d}", r"{\},,,}", "{[]}],,,}"] {
            assert!(!is_taken(group.repeat(7)), "{group}");
        }
    }

    #[test]
    fn a_wildcard_crosses_slashes() {
        assert!(wildcard("git push * wip/*", "git push -f origin wip/a/b"));
        assert!(!wildcard("git push * wip/*", "git push -f origin main"));
    }
}

//! Sorts a program's arguments into options and operands, as `getopt_long` does.

use std::ops::Range;

use crate::listed;

/// A command line, sorted. `W` is the type of a word. Lists of options are parted by spaces.
#[derive(Clone, Debug)]
pub struct Options<W> {
    /// Each option with its dashes, and its value. A cluster such as `-rf` gives one for each letter.
    pub options: Vec<(String, Option<W>)>,
    /// The other words, in order.
    pub operands: Vec<W>,
    /// How many operands come before a `--`, if there is one.
    pub dashes: Option<usize>,
}

impl<W> Options<W> {
    /// Sorts the words whose `texts` are given. `cut` makes a word from an index and a range of bytes.
    ///
    /// `valued` lists the options that take a value. If `options_lead`, the first operand ends them.
    pub fn parse(
        texts: &[impl AsRef<str>],
        valued: &str,
        options_lead: bool,
        cut: impl Fn(usize, Range<usize>) -> W,
    ) -> Self {
        let mut parsed = Self { options: Vec::new(), operands: Vec::new(), dashes: None };
        let from = |index: usize, start| cut(index, start..texts[index].as_ref().len());
        let mut indices = 0..texts.len();
        while let Some(index) = indices.next() {
            let text = texts[index].as_ref();
            let next = || indices.next().map(|index| from(index, 0));
            let name = text.split('=').next().unwrap_or(text);
            if text == "--" {
                parsed.dashes = Some(parsed.operands.len());
                break;
            } else if !text.starts_with('-') || text.len() == 1 {
                parsed.operands.push(from(index, 0));
                if options_lead {
                    break;
                }
            } else if text.starts_with("--") || name.len() > 2 && listed(valued, name) {
                let value = match name.len() < text.len() {
                    true => Some(from(index, name.len() + 1)),
                    false => listed(valued, name).then(next).flatten(),
                };
                parsed.options.push((name.into(), value));
            } else {
                for (offset, letter) in text.char_indices().skip(1) {
                    let name = String::from_iter(['-', letter]);
                    if listed(valued, &name) {
                        let attached = (offset + 1 < text.len()).then(|| from(index, offset + 1));
                        parsed.options.push((name, attached.or_else(next)));
                        break;
                    }
                    parsed.options.push((name, None));
                }
            }
        }
        parsed.operands.extend(indices.map(|index| from(index, 0)));
        parsed
    }

    /// Whether one of the listed options is given. A long one may be cut short, as in `--rec`.
    pub fn has(&self, list: &str) -> bool {
        let starts_one = |given: &str| list.split(' ').any(|name| name.starts_with(given));
        self.options.iter().any(|(given, _)| starts_one(given))
    }

    /// Whether one of the listed options is given in full.
    pub fn has_exactly(&self, list: &str) -> bool {
        self.options.iter().any(|(given, _)| listed(list, given))
    }

    /// The values of the listed options, in order.
    pub fn values(&self, list: &str) -> impl Iterator<Item = &W> {
        let named = self.options.iter().filter(move |(name, _)| listed(list, name));
        named.filter_map(|(_, value)| value.as_ref())
    }

    /// The value of the last of the listed options.
    pub fn value(&self, list: &str) -> Option<&W> {
        self.values(list).last()
    }
}

impl<'a> Options<&'a str> {
    /// Sorts plain words, as [`parse`](Self::parse) does.
    pub fn of(words: &[&'a str], valued: &str, options_lead: bool) -> Self {
        Self::parse(words, valued, options_lead, |index, range| &words[index][range])
    }

    /// The operand at `index`, or an empty text.
    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_come_clustered_attached_and_in_any_order() {
        let words = ["a", "-xmtext", "--name=b", "-var-file", "c", "--rec", "--", "-d"];
        let args = Options::of(&words, "-m -var-file", false);
        assert_eq!((&args.operands[..], args.dashes), (&["a", "-d"][..], Some(1)));
        assert!(args.has("-x") && args.has("--recursive") && !args.has("-t -d"));
        assert!(!args.has_exactly("--recursive"));
        assert_eq!(Vec::from_iter(args.values("-m --name -var-file")), [&"text", &"b", &"c"]);
    }
}

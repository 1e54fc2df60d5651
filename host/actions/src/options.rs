//! Sorts a program's arguments into options and operands, as `getopt_long` does.

use crate::shell::Word;

#[derive(Default)]
pub struct Arguments {
    /// Each option with its dashes. A cluster such as `-rf` gives one for each letter.
    options: Vec<(String, Option<Word>)>,
    pub operands: Vec<Word>,
}

impl Arguments {
    /// `valued` lists the options that take a value. If `options_lead`, the first operand ends them.
    pub fn parse(args: &[Word], valued: &str, options_lead: bool) -> Self {
        let mut parsed = Self::default();
        let mut args = args.iter();
        while let Some(word) = args.next() {
            let text = word.text();
            if text == "--" {
                break;
            } else if text.starts_with("--") {
                parsed.options.push(match word.split_once('=') {
                    Some((name, value)) => (name.text(), Some(value)),
                    None if listed(valued, &text) => (text, args.next().cloned()),
                    None => (text, None),
                });
            } else if text.starts_with('-') && text.len() > 1 {
                for (index, letter) in text.char_indices().skip(1) {
                    let name = format!("-{letter}");
                    if listed(valued, &name) {
                        let attached =
                            Some(word.split_at(index + 1).1).filter(|rest| !rest.is_empty());
                        parsed.options.push((name, attached.or_else(|| args.next().cloned())));
                        break;
                    }
                    parsed.options.push((name, None));
                }
            } else {
                parsed.operands.push(word.clone());
                if options_lead {
                    break;
                }
            }
        }
        parsed.operands.extend(args.cloned());
        parsed
    }

    /// Whether one of the listed options is given. A long one may be cut short, as in `--rec`.
    pub fn has(&self, list: &str) -> bool {
        self.options
            .iter()
            .any(|(given, _)| list.split(' ').any(|name| name.starts_with(given.as_str())))
    }

    /// The value of the last of the listed options.
    pub fn value(&self, list: &str) -> Option<&Word> {
        self.options.iter().rfind(|(name, _)| listed(list, name))?.1.as_ref()
    }
}

/// Whether `name` is in a list whose items are parted by spaces.
pub fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|item| item == name) && !name.is_empty()
}

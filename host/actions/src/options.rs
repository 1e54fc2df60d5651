//! A program's arguments, sorted into options and operands.

pub use hookcage_matching::listed;

use crate::shell::Word;

pub type Arguments = hookcage_matching::Options<Word>;

/// `valued` lists the options that take a value. If `options_lead`, the first operand ends them.
pub fn sort(args: &[Word], valued: &str, options_lead: bool) -> Arguments {
    let texts = Vec::from_iter(args.iter().map(Word::text));
    Arguments::parse(&texts, valued, options_lead, |index, range| {
        args[index].split_at(range.start).1
    })
}

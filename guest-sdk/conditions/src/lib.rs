//! Conditions on an event that users write, for policies that run such rules.
//!
//! [`When`] is a table in a policy's settings. It is made of the other items here, which a policy
//! with a format of its own can use alone.

mod command;
mod fields;
mod pattern;
mod test;
mod when;

pub use command::Command;
pub use fields::Fields;
pub use pattern::{NoPattern, Pattern, Search};
pub use test::{Test, has_phrase};
pub use when::{Condition, Hit, When};

/// A text as a rule's id: lower-case letters, digits and hyphens.
pub fn rule_id(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut id = Vec::from_iter(words).join("-").to_ascii_lowercase();
    id.truncate(64);
    if id.is_empty() { "unnamed".into() } else { id }
}

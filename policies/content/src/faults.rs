//! What is wrong with a file that was not wrong before, or is now worse.

use std::collections::BTreeMap;

use hookcage_sdk::File;

use crate::document::{Document, Spot};
use crate::settings::{Check, Length};

/// The most places that one reason lists.
const LISTED: usize = 5;

/// A rule, and a reason that follows the file's name.
pub type Fault = (&'static str, String);

pub struct Change<'a> {
    pub now: &'a Document<'a>,
    /// `None` if the write answers for the whole file.
    pub before: Option<&'a Document<'a>>,
}

impl<'a> Change<'a> {
    pub fn faults(&self, check: &Check, file: &File, needs_heading: bool) -> Vec<Fault> {
        // A folder of pages also holds styles and data, which have no title.
        let is_page = self.now.kind.is_some() || check.names(file);
        let mut faults = Vec::new();
        if is_page {
            faults.extend(self.front_matter(check));
            faults.extend(self.length("title", check.title, Document::title));
            faults.extend(self.length("description", check.description, Document::description));
        }
        if self.now.kind.is_some() && check.one_heading {
            faults.extend(self.headings(needs_heading));
        }
        if check.alt_text {
            faults.extend(self.alt_text());
        }
        if !check.banned.branches.is_empty() {
            faults.extend(self.banned(check));
        }
        faults.extend(check.max_tokens.and_then(|max| self.tokens(max)));
        faults
    }

    fn front_matter(&self, check: &Check) -> Option<Fault> {
        let lacks = |file: &Document, key| file.front.get(key).is_none();
        let keys = check.front_matter.iter().map(String::as_str);
        let lost = keys.filter(|key| lacks(self.now, key) && !self.was(|file| lacks(file, key)));
        let keys = Vec::from_iter(lost).join("`, `");
        if keys.is_empty() {
            return None;
        }
        let reason = match self.now.front.end {
            0 => format!("has no front matter. Start it with `{keys}` between two `---` lines."),
            _ => {
                format!("lacks `{keys}` in its front matter. Give each a value, at the top level.")
            }
        };
        Some(("front-matter", reason))
    }

    fn length(
        &self,
        rule: &'static str,
        limits: Option<Length>,
        field: fn(&Document<'a>) -> Option<String>,
    ) -> Option<Fault> {
        let Length { min, max } = limits?;
        let measure = |file: &Document<'a>| field(file).map_or(0, |text| text.chars().count());
        let now = measure(self.now);
        let reason = if now < min && !self.was(|file| measure(file) <= now) {
            match now {
                0 => format!("has no {rule}. Add one of at least {min} characters."),
                _ => format!("has a {rule} of {now} characters. Lengthen it to at least {min}."),
            }
        } else {
            let max = max.filter(|&max| now > max && !self.was(|file| measure(file) >= now))?;
            format!("has a {rule} of {now} characters. Shorten it to at most {max}.")
        };
        Some((rule, reason))
    }

    fn headings(&self, needs_one: bool) -> Option<Fault> {
        let lacks = |file: &Document| {
            file.outline().headings.is_empty() && file.front.get("title").is_none()
        };
        let all = &self.now.outline().headings;
        let reason =
            if all.len() > 1 && !self.was(|file| file.outline().headings.len() >= all.len()) {
                let places = list(all, |_| String::new());
                format!(
                    "has {} top headings: {places}. Keep one, and make the rest level 2.",
                    all.len()
                )
            } else if needs_one && lacks(self.now) && !self.was(lacks) {
                "has no top heading. Add one, or a `title` in the front matter.".into()
            } else {
                return None;
            };
        Some(("one-heading", reason))
    }

    fn alt_text(&self) -> Option<Fault> {
        let new = self.added(&|file| file.outline().images.clone())?;
        let places = list(&new, |address| match address.trim() {
            "" => String::new(),
            address => format!(" ({})", String::from_iter(address.escape_debug().take(60))),
        });
        let fix = "Say what each shows, as in `![text](…)` or `alt=\"text\"`. \
            For decoration, use `<img alt=\"\" …>`.";
        Some(("alt-text", format!("has an image with no alt text: {places}. {fix}")))
    }

    fn banned(&self, check: &Check) -> Option<Fault> {
        let new = self.added(&|file| check.banned.find(file.text))?;
        let places = list(&new, |phrase| format!(" (\"{phrase}\")"));
        Some(("banned", format!("has a banned phrase: {places}. Reword it.")))
    }

    fn tokens(&self, max: usize) -> Option<Fault> {
        let tokens = |file: &Document| file.text.trim_ascii_start().len().div_ceil(4);
        let now = tokens(self.now);
        (now > max && !self.was(|file| tokens(file) >= now)).then(|| {
            let reason = format!(
                "has about {now} tokens (UTF-8 bytes / 4, rounded up), and its budget is {max}. \
                Cut {} or more, or move some text to another file.",
                now - max
            );
            ("max-tokens", reason)
        })
    }

    fn was(&self, test: impl FnOnce(&Document<'a>) -> bool) -> bool {
        self.before.is_some_and(test)
    }

    /// The spots that the file did not have before, wherever in it they were, if there are any.
    fn added(&self, find: &dyn Fn(&Document) -> Vec<Spot>) -> Option<Vec<Spot>> {
        let all = Some(find(self.now)).filter(|all| !all.is_empty())?;
        let Some(before) = self.before else { return Some(all) };
        let old = find(before);
        // Spots that have not moved are paired first, so that the line reported is the new one's.
        let start = all.iter().zip(&old).take_while(|(a, b)| a == b).count();
        let (mut now, mut old) = (&all[start..], &old[start..]);
        let [end, old_end] = [self.now, before].map(|file| file.text.split_inclusive('\n').count());
        while let ([.., a], [.., b]) = (now, old)
            && (end - a.0, &a.1) == (old_end - b.0, &b.1)
        {
            (now, old) = (&now[..now.len() - 1], &old[..old.len() - 1]);
        }
        let mut counts = BTreeMap::<&str, usize>::new();
        old.iter().for_each(|(_, text)| *counts.entry(text).or_insert(0) += 1);
        let new = now.iter().filter(|(_, text)| {
            let left = Some(counts.entry(text).or_insert(0)).filter(|count| **count > 0);
            left.map(|count| *count -= 1).is_none()
        });
        Some(Vec::from_iter(new.cloned())).filter(|new| !new.is_empty())
    }
}

fn list(spots: &[Spot], detail: fn(&str) -> String) -> String {
    let mut list = String::new();
    for (line, text) in spots.iter().take(LISTED) {
        list += &format!("{}line {line}{}", if list.is_empty() { "" } else { ", " }, detail(text));
    }
    if spots.len() > LISTED { format!("{list} and {} more", spots.len() - LISTED) } else { list }
}

//! What is wrong with a file that was not wrong before, or is now worse.

use std::collections::BTreeMap;
use std::fmt::Write;

use hookcage_sdk::File;

use crate::bytes::line_breaks;
use crate::document::{Document, Kind, Spot};
use crate::settings::{Check, Length};

/// The most places that one reason lists.
const LISTED: usize = 5;

/// A rule, and a reason that follows the file's name.
pub type Fault = (&'static str, String);

pub struct Change<'d, 'a> {
    pub now: &'d Document<'a>,
    /// `None` if the write answers for the whole file.
    pub before: Option<&'d Document<'a>>,
}

impl<'a> Change<'_, 'a> {
    pub fn faults(&self, check: &'a Check, file: &File, needs_heading: bool) -> Vec<Fault> {
        // A folder of pages also holds styles and data, which have no title.
        let has_markup = self.now.kind != Kind::Text;
        let is_page = has_markup || check.names(file);
        let mut faults = Vec::new();
        if is_page {
            faults.extend(self.front_matter(check));
            faults.extend(self.length("title", check.title, Document::title));
            faults.extend(self.length("description", check.description, Document::description));
        }
        if has_markup && check.one_heading {
            faults.extend(self.headings(needs_heading));
        }
        if check.alt_text {
            faults.extend(self.alt_text());
        }
        faults.extend(self.banned(check));
        faults.extend(check.max_tokens.and_then(|max| self.tokens(max)));
        faults
    }

    fn front_matter(&self, check: &Check) -> Option<Fault> {
        let lacks = |file: &Document, key| file.field(key).is_none();
        let keys = check.front_matter.iter().map(String::as_str);
        let lost = keys.filter(|key| lacks(self.now, key) && !self.was(|file| lacks(file, key)));
        let keys = Vec::from_iter(lost).join("`, `");
        if keys.is_empty() {
            return None;
        }
        let reason = match self.now.front_matter().end {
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
        measure: fn(&Document<'a>) -> usize,
    ) -> Option<Fault> {
        let Length { min, max } = limits?;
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
        let lacks =
            |file: &Document| file.outline().headings.is_empty() && file.field("title").is_none();
        let all = &self.now.outline().headings;
        let reason =
            if all.len() > 1 && !self.was(|file| file.outline().headings.len() >= all.len()) {
                let places = self.list(all, |_| String::new());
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
        let new = self.added(&self.now.outline().images, |file| file.outline().images.clone())?;
        let places = self.list(&new, |address| match address.trim() {
            "" => String::new(),
            address => format!(" ({})", String::from_iter(address.escape_debug().take(60))),
        });
        let fix = "Say what each shows, as in `![text](…)` or `alt=\"text\"`. \
            For decoration, use `<img alt=\"\" …>`.";
        Some(("alt-text", format!("has an image with no alt text: {places}. {fix}")))
    }

    fn banned(&self, Check { banned, .. }: &'a Check) -> Option<Fault> {
        if banned.is_empty() {
            return None;
        }
        let (start, end) = self.before.map_or((0, 0), Document::shared);
        let near_change = |file: &Document| {
            let end = file.text.len() - end.saturating_sub(16);
            banned.find(file.text, start.saturating_sub(banned.reach())..end, file.budget)
        };
        let new = self.added(&near_change(self.now), near_change)?;
        let places = self.list(&new, |phrase| format!(" (\"{phrase}\")"));
        Some(("banned", format!("has a banned phrase: {places}. Reword it.")))
    }

    fn tokens(&self, max: usize) -> Option<Fault> {
        let now = self.now.tokens();
        (now > max && !self.was(|file| file.tokens() >= now)).then(|| {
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
    fn added(
        &self,
        mut now: &[Spot<'a>],
        find: impl FnOnce(&Document<'a>) -> Vec<Spot<'a>>,
    ) -> Option<Vec<Spot<'a>>> {
        let before = self.before.filter(|_| !now.is_empty());
        let (old, old_length) =
            before.map_or((Vec::new(), 0), |file| (find(file), file.text.len()));
        let mut old = &old[..];
        // Spots that have not moved are paired first, so that the line reported is the new one's.
        let mut pair = |same: &dyn Fn(&Spot, &Spot) -> bool| {
            let same = |&(a, b): &(&Spot, &Spot)| {
                same(a, b) && self.now.budget.spend(150 + 20 * a.text.len()) && a.text == b.text
            };
            let start = now.iter().zip(old).take_while(same).count();
            (now, old) = (&now[start..], &old[start..]);
            let end = now.iter().rev().zip(old.iter().rev()).take_while(same).count();
            (now, old) = (&now[..now.len() - end], &old[..old.len() - end]);
        };
        pair(&|a, b| a.at == b.at);
        pair(&|a, b| self.now.text.len() - a.at == old_length - b.at);

        let affordable = |spot: &&Spot| self.now.budget.spend(2000 + 300 * spot.text.len());
        let mut counts = BTreeMap::<&str, usize>::new();
        old.iter().take_while(affordable).for_each(|old| *counts.entry(old.text).or_default() += 1);
        if counts.is_empty() {
            return Some(now.to_vec()).filter(|new| !new.is_empty());
        }
        let is_new = |spot: &&Spot| match counts.get_mut(spot.text) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        };
        let new = Vec::from_iter(now.iter().take_while(affordable).filter(is_new).copied());
        Some(new).filter(|new| !new.is_empty())
    }

    /// The lines of the first few spots, which are in order.
    fn list(&self, spots: &[Spot], detail: impl Fn(&str) -> String) -> String {
        let (mut list, mut line, mut from) = (Vec::new(), 1, 0);
        for spot in spots.iter().take(LISTED) {
            self.now.budget.spend(4 * (spot.at - from));
            line += line_breaks(&self.now.text.as_bytes()[from..spot.at]);
            from = spot.at;
            list.push(format!("line {line}{}", detail(spot.text)));
        }
        let mut list = list.join(", ");
        if spots.len() > LISTED {
            _ = write!(list, " and {} more", spots.len() - LISTED);
        }
        list
    }
}

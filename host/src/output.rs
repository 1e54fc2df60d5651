//! What a tool returned, as one text for policies, and changed in a way that keeps its shape.

use std::ops::Range;

use serde_json::Value;

/// What takes the place of output that could not be checked.
pub const WITHHELD: &str =
    "[Withheld: hookcage could not check this output for secrets. Tell the user.]";

/// The longest text that may be one of a fixed set of values, which an agent would miss.
const MAX_LABEL: usize = 20;

/// The starts of the types of data that is sent as base64.
const MEDIA: [&str; 4] = ["image/", "audio/", "video/", "application/pdf"];

/// A change to a range of [`Output::text`].
#[derive(Clone)]
pub struct Replacement {
    pub range: Range<usize>,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Output(Value);

impl Output {
    /// `None` if it has no text.
    pub fn new(mut value: Value) -> Option<Self> {
        (!texts(&mut value).is_empty()).then_some(Self(value))
    }

    /// Its texts, each ending in a line break.
    pub fn text(&mut self) -> String {
        texts(&mut self.0).into_iter().flat_map(|text| [text.as_str(), "\n"]).collect()
    }

    /// Makes the changes. Where they overlap, all that any of them covers is gone.
    pub fn replaced(mut self, mut changes: Vec<Replacement>) -> Value {
        changes.sort_by_key(|change| change.range.start);
        let mut changes = changes.into_iter().peekable();
        // Where the current text starts, and how far all is kept or gone, in the joined text.
        let (mut start, mut done) = (0, 0_usize);
        for text in texts(&mut self.0) {
            let end = start + text.len();
            let kept = |from: usize, to: usize| &text[from.clamp(start, to) - start..to - start];
            let mut changed = String::new();
            while let Some(change) = changes.next_if(|change| change.range.start <= end) {
                changed.extend([kept(done, change.range.start), &change.text]);
                done = done.max(change.range.end);
            }
            changed.push_str(kept(done, end));
            (*text, start) = (changed, end + 1);
        }
        self.0
    }

    /// The same shape, with nothing of the content.
    pub fn withheld(mut self) -> Value {
        for text in texts(&mut self.0).into_iter().filter(|text| !is_label(text)) {
            *text = WITHHELD.into();
        }
        self.0
    }
}

fn is_label(text: &str) -> bool {
    text.len() <= MAX_LABEL && text.chars().all(|c| c.is_ascii_lowercase() || "_-/".contains(c))
}

/// Every text in a value, other than tags and the data of images and the like.
fn texts(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(texts).collect(),
        Value::Object(fields) => {
            let kind = fields.get("mimeType").or(fields.get("media_type")).and_then(Value::as_str);
            let is_media =
                kind.is_some_and(|kind| MEDIA.iter().any(|start| kind.starts_with(start)));
            let is_image = fields.get("isImage") == Some(&Value::Bool(true));
            let is_text = |key: &str, value: &Value| match (key, value.as_str()) {
                ("type", Some(tag)) => !is_label(tag),
                ("base64", Some(_)) => false,
                ("data" | "blob", Some(_)) => !is_media,
                _ => !(is_image && key == "stdout"),
            };
            fields
                .iter_mut()
                .filter(|(key, value)| is_text(key, value))
                .flat_map(|(_, value)| texts(value))
                .collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_change_may_span_texts_and_overlap_another() {
        let mut output =
            Output::new(json!([{"type": "text", "text": "ab cd"}, 7, "ef", "gh ij"])).unwrap();
        assert_eq!(output.text(), "ab cd\nef\ngh ij\n");
        let change = |range, text: &str| Replacement { range, text: text.into() };
        let changed =
            output.replaced(vec![change(4..7, "Y"), change(3..11, "X"), change(13..14, "Z")]);
        assert_eq!(changed, json!([{"type": "text", "text": "ab XY"}, 7, "", " iZ"]));
    }
}

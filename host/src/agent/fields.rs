//! Splits JSON objects into their fields, and decodes no value.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The field of an event that can be large, and is split in its turn.
pub const INPUT: &str = "tool_input";

/// Each value is JSON, and a slice of the text that was split.
pub type Fields<'a> = BTreeMap<String, &'a str>;

pub fn split(json: &str) -> serde_json::Result<Fields<'_>> {
    serde_json::from_str(json).map(texts)
}

/// An event's fields and those of its [`INPUT`], in one pass. `None` for an unusual event, such as
/// one whose input is no object.
pub fn split_with_input(json: &str) -> Option<(Fields<'_>, Option<Fields<'_>>)> {
    let mut parser = serde_json::Deserializer::from_str(json);
    let both = parser.deserialize_map(WithInput(json)).ok()?;
    parser.end().ok().map(|()| both)
}

fn texts<'a>(fields: BTreeMap<String, &'a RawValue>) -> Fields<'a> {
    fields.into_iter().map(|(key, value)| (key, value.get())).collect()
}

struct WithInput<'a>(&'a str);

impl<'a> WithInput<'a> {
    /// The object that follows `key`. Only white space lies between its last value and its end.
    fn object_after(&self, key: &str, fields: &Fields) -> Option<&'a str> {
        let end_of = |part: &str| Some(self.0.substr_range(part)?.end);
        let next = |from: usize, brace| Some(from + self.0[from..].find(brace)?);
        let start = next(end_of(key)?, '{')?;
        let last = fields.values().filter_map(|value| end_of(value)).max();
        Some(&self.0[start..=next(last.unwrap_or(start), '}')?])
    }
}

impl<'a> Visitor<'a> for WithInput<'a> {
    type Value = (Fields<'a>, Option<Fields<'a>>);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let (mut fields, mut input) = (Fields::new(), None);
        while let Some(key) = map.next_key::<&str>()? {
            let value = if key == INPUT {
                let inner = input.insert(texts(map.next_value()?));
                self.object_after(key, inner).ok_or_else(|| Error::missing_field(INPUT))?
            } else {
                map.next_value::<&RawValue>()?.get()
            };
            fields.insert(key.into(), value);
        }
        Ok((fields, input))
    }
}

#[test]
fn one_pass_gives_what_two_do() {
    for json in [
        r#"{"a":"{"}"#,
        r#"{"tool_input":{}}"#,
        r#" { "a" : {} , "tool_input" : { } , "b" : "}" } "#,
        r#"{"tool_input":{"z":"}","a":{"b":[{}]} },"c":1}"#,
        r#"{"tool_input":{"a":"x","b}":2,"a":"é}"}}"#,
        r#"{"tool_input":{"a":1},"tool_input":{"b":2}}"#,
    ] {
        let fields = split(json).unwrap();
        let input = fields.get(INPUT).map(|input| split(input).unwrap());
        assert_eq!(split_with_input(json), Some((fields, input)), "{json}");
    }
    for json in [
        r#"{"tool_input":"{}"}"#,
        r#"{"tool_input":{},"tool_input":null}"#,
        r#"{"tool_input":{"a":1},"tool\u005finput":{"b":2}}"#,
        r#"{"tool_input":{}} {"#,
    ] {
        assert_eq!(split_with_input(json), None, "{json}");
    }
}

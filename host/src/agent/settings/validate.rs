//! Finds what in a settings file would defeat an edit, or keep the agent from reading it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use crate::agent::Agent;

/// No agent takes so much as a trailing comma, and most take no comments.
pub fn parse(agent: Agent, text: &str) -> Result<(Value, CstRootNode)> {
    let allow_comments = agent.registration().allows_comments;
    if !allow_comments {
        serde_json::from_str::<Value>(text)?;
    }
    let options = ParseOptions {
        allow_comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let document = CstRootNode::parse(text, &options)?;
    let settings = document.to_serde_value().unwrap_or_default();
    let root = document.object_value().context("it is not a JSON object")?;
    if let Some(hooks) = settings.get("hooks") {
        ensure!(hooks.is_object(), "`hooks` is not an object");
        for event in agent.adapter().events.registered.iter().map(|moment| moment.name) {
            ensure!(hooks.get(event).is_none_or(Value::is_array), "`hooks.{event}` is not a list");
        }
    }
    root.object_value("hooks").iter().chain([&root]).try_for_each(unique_keys)?;
    Ok((settings, document))
}

/// An agent takes the last of two equal keys, and an edit would go to the first.
fn unique_keys(object: &CstObject) -> Result<()> {
    let mut seen = BTreeSet::new();
    for key in object.properties().iter().map(key_of) {
        ensure!(seen.insert(key.clone()), "it has `{key}` twice");
    }
    Ok(())
}

pub fn key_of(property: &CstObjectProp) -> String {
    property.name().and_then(|name| name.decoded_value().ok()).unwrap_or_default()
}

//! Finds what in a settings file would defeat an edit, or keep the agent from reading it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use crate::agent::Agent;
use crate::agent::entry::items;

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

/// Checks the groups of handlers under one event.
pub fn check_groups(settings: &Value, event: &str) -> Result<()> {
    for (index, group) in items(&settings["hooks"][event]).iter().enumerate() {
        let place = format!("hooks.{event}[{index}]");
        ensure!(group.get("matcher").is_none_or(Value::is_string), "`{place}.matcher` is not text");
        let handlers =
            group["hooks"].as_array().with_context(|| format!("`{place}.hooks` is not a list"))?;
        for (index, handler) in handlers.iter().enumerate() {
            handler_fields(handler).with_context(|| format!("`{place}.hooks[{index}]`"))?;
        }
    }
    Ok(())
}

fn handler_fields(handler: &Value) -> Result<()> {
    let is_positive = |value: &Value| value.as_f64().is_some_and(|number| number > 0.0);
    let is_texts =
        |value: &Value| value.as_array().is_some_and(|items| items.iter().all(Value::is_string));
    ensure!(handler["type"].is_string(), "it has no `type`");
    ensure!(handler["type"] != "command" || handler["command"].is_string(), "it has no `command`");
    ensure!(handler.get("timeout").is_none_or(is_positive), "`timeout` is not a positive number");
    ensure!(handler.get("args").is_none_or(is_texts), "`args` is not a list of texts");
    Ok(())
}

//! Calls of MCP tools, which are judged by the tool's name and its arguments.

use std::collections::BTreeMap;

use hookcage_sdk::{Finding, McpCall, listed};
use serde_json::Value;

use crate::api::{destruction, is_detail, mutation};
use crate::names::{find, is_disposable, is_temporary, says, short, words};
use crate::sql::{Harm, Session};
use crate::target::Scope;
use crate::{database, tools};

/// Words of tools that only read.
const LOOKS: &str = "get list describe show search find read fetch view inspect explain status \
    logs docs documentation plan diff preview validate check count analyze";
/// Words of tools that run the statement or request that they are given.
const EXECUTES: &str = "sql query execute exec run migration statement command transaction graphql \
    mutation request";
/// Servers whose every `delete` destroys infrastructure or data.
const STORES: &str = "neon supabase planetscale terraform pulumi mongodb mongo";
/// Words of the arguments that hold a statement.
const STATEMENTS: &str = "sql query queries statement statements command mutation";
/// Words of the arguments that name a target.
const TARGETS: &str = "env environment target context namespace stage project app cluster \
    workspace stack database db service profile host bucket instance connection site name id";

/// More names than this under one key are rows of data.
const MAX_TARGETS: usize = 256;

/// The objection to a call, if there is one.
pub fn judge(scope: &Scope, call: &McpCall) -> Option<Finding> {
    let name = words(&call.tool);
    let verb = name.iter().find(|word| listed(LOOKS, word) || listed(tools::CHANGES, word));
    if verb.is_some_and(|verb| listed(LOOKS, verb)) {
        return None;
    }
    let json = scope.event.arguments().and_then(|text| serde_json::from_str(&text).ok());
    let json = json.unwrap_or(Value::Null);
    let mut arguments = BTreeMap::new();
    flatten("", &json, &mut arguments);
    let first = |most: usize, keys: &'static str| {
        arguments
            .iter()
            .filter(move |(key, _)| says(key, keys))
            .flat_map(move |(_, values)| values.iter().copied().take(most))
    };
    let under = |keys| first(usize::MAX, keys);
    let targets =
        || first(MAX_TARGETS, TARGETS).filter(|name| !name.contains(' ')).chain([&*call.server]);
    let branches = under("branch ref").filter(|name| words(name).len() == 1);
    let production = targets().chain(branches).find_map(|name| scope.production(name));

    let executes = find(&name, EXECUTES).is_some();
    let statements = || under(if executes { STATEMENTS } else { "sql" });
    let mut session = Session::default();
    let harms = statements().map(|text| session.read(text).or(database::redis(text)));
    let harm = harms.fold(Harm::Nothing, Harm::or);

    // A tool such as `kubectl_delete` or `manage_volume` takes half of its name as an argument.
    let mut operation = name.clone();
    operation.extend(first(MAX_TARGETS, "action operation method kind type").flat_map(words));
    let is_filtered = ["filter", "where"].iter().any(|key| {
        json.get(key).and_then(Value::as_object).is_some_and(|filter| !filter.is_empty())
    });
    let is_store = says(&call.server, STORES) && !is_detail(&name) && !is_filtered;
    let in_store = find(&name, "delete destroy reset").filter(|_| is_store).map(String::from);
    let destroys = destruction(&operation).or(in_store).or_else(|| statements().find_map(mutation));
    let is_spare = |test: fn(&str) -> bool| production.is_none() && targets().any(test);
    let changes = harm != Harm::Nothing || verb.is_some() && !is_detail(&name);

    let what = match (harm, destroys, &production) {
        (Harm::Destroy(what), ..) if !is_spare(is_temporary) => format!("destroy data ({what})"),
        (_, Some(what), _) if !is_spare(is_disposable) => format!("destroy a resource ({what})"),
        (.., Some(word)) if changes => format!("change production (its target says `{word}`)"),
        _ => return None,
    };
    let tool = short(&call.tool);
    let instead = "Use a tool that only reads, or have the user confirm the target.";
    Some(Finding::ask("mcp", format!("`{tool}` would {what}. {instead}")))
}

/// Collects each string with its key. `"prod": true` counts as a target of that name.
fn flatten<'a>(key: &'a str, value: &'a Value, found: &mut BTreeMap<&'a str, Vec<&'a str>>) {
    match value {
        Value::String(text) => found.entry(key).or_default().push(text),
        Value::Bool(true) => found.entry("target").or_default().push(key),
        Value::Array(items) => items.iter().for_each(|item| flatten(key, item, found)),
        Value::Object(fields) => fields.iter().for_each(|(key, item)| flatten(key, item, found)),
        _ => {}
    }
}

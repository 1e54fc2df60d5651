//! Puts hookcage's entries into an agent's settings, and takes them out.
//!
//! The file is edited as text, so all that is not hookcage's keeps its order and its comments.

mod receipt;
mod validate;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
pub use receipt::is_registered_in;
use receipt::{Receipt, Spacing};
use serde_json::Value;
use validate::key_of;

use super::entry::{self, Entry, Handler, ID_PREFIX};
use super::{Agent, Moment};
use crate::files::{self, BYTE_ORDER_MARK};
use crate::site::{Site, Tier};

/// The file that has one scope's entries for one agent.
pub struct Settings {
    pub path: PathBuf,
    pub(super) agent: Agent,
    pub(super) site: Site,
    /// A project has none, since any teammate may take its entry out.
    receipt: Option<PathBuf>,
    /// As the file was read. `None` if there was none.
    text: Option<String>,
    pub(super) original: Value,
    document: CstRootNode,
}

impl Settings {
    pub fn read(agent: Agent, site: &Site) -> Result<Self> {
        let path = agent.file(site);
        site.check(&path)?;
        let text = files::read(&path, files::MAX_TEXT)?.map(String::from_utf8).transpose();
        let text = text.with_context(|| format!("{} is not UTF-8 text", path.display()))?;
        let (original, document) = meaning(agent, text.as_deref().unwrap_or_default())
            .with_context(|| format!("{} is not valid, so it was left as it is", path.display()))?;
        let receipt =
            (site.tier != Tier::Project).then(|| Receipt::path(agent, &site.data(), &path));
        Ok(Self { path, agent, site: site.clone(), receipt, text, original, document })
    }

    /// Fails if the agent would drop the hooks in the file.
    pub fn check(&self) -> Result<()> {
        (self.agent.registration().validate)(&self.original).with_context(|| {
            format!("{} would ignore every hook in {}", self.agent.title(), self.path.display())
        })
    }

    pub fn allows_other_hooks(&self) -> bool {
        self.agent.quirks().only_managed.is_none_or(|key| self.original[key] != true)
    }

    /// hookcage's handlers, as the file was read.
    pub(super) fn own(&self) -> impl Iterator<Item = Handler<'_>> {
        entry::handlers(&self.original).filter(|handler| entry::id_in(handler.fields).is_some())
    }

    fn id(&self) -> Option<String> {
        self.own().find_map(|handler| entry::id_in(handler.fields))
    }

    /// The entries that the file does not have, once each and as `init` writes them.
    pub(super) fn lacking(&self, binary: &str, id: &str) -> Vec<(Moment, Entry)> {
        let mut wanted = entry::wanted(self.agent, &self.site, binary, id);
        wanted.retain(|(moment, entry)| {
            let ours = Vec::from_iter(self.own().filter(|handler| handler.event == moment.name));
            !matches!(ours[..], [Handler { matcher: None, fields, .. }] if *fields == Value::from_iter(entry.clone()))
        });
        wanted
    }

    /// Leaves one current entry for each event. Returns whether that changed the file.
    pub fn register(&self, binary: &str) -> Result<bool> {
        self.check()?;
        let (root, has_groups) =
            (self.document.object_value_or_set(), self.agent.registration().has_groups);
        // An administrator's own choice stands.
        let set =
            |key, value: CstInputValue| root.get(key).is_none().then(|| root.append(key, value));
        let set_version = !has_groups && set("version", 1.into()).is_some();
        let only_managed =
            self.agent.quirks().only_managed.filter(|_| self.site.tier == Tier::System);
        let set_only_managed = only_managed.and_then(|key| set(key, true.into())).is_some();
        let id = match self.id() {
            Some(id) => id,
            None => {
                if let Some(path) = &self.receipt {
                    Receipt { set_only_managed, set_version, ..self.as_found() }.write(path)?;
                }
                format!("{ID_PREFIX}{:016x}", getrandom::u64()?)
            }
        };
        let (hooks, entries) = (root.object_value_or_set("hooks"), self.entries());
        for (moment, wanted) in self.lacking(binary, &id) {
            // Codex knows an approved hook by its place, so the others keep theirs.
            let ours = Vec::from_iter(entries.iter().filter(|(event, _)| event == moment.name));
            let list = hooks.array_value_or_set(moment.name);
            let place = ours.first().map(|(_, node)| node).filter(|node| is_element_of_event(node));
            let place = place.and_then(CstNode::element_index);
            ours.into_iter().for_each(|(_, node)| node.clone().remove());
            let handler = object(wanted);
            let group =
                || CstInputValue::Object(vec![("hooks".into(), vec![handler.clone()].into())]);
            let place = place.unwrap_or(list.elements().len());
            list.insert(place, if has_groups { group() } else { handler.clone() });
        }
        let is_changed = self.has_byte_order_mark()
            || self.document.to_serde_value().as_ref() != Some(&self.original);
        if is_changed {
            files::write(&self.path, self.document.to_string().as_bytes())?;
        }
        Ok(is_changed)
    }

    pub(super) fn has_byte_order_mark(&self) -> bool {
        self.text.as_ref().is_some_and(|text| text.starts_with(BYTE_ORDER_MARK))
    }

    /// Takes out all that `register` put in. Returns whether there was any.
    pub fn unregister(&self) -> Result<bool> {
        let entries = self.entries();
        if entries.is_empty() {
            return Ok(false);
        }
        let receipt = self.receipt.as_deref().map(Receipt::read).transpose()?.unwrap_or_default();
        let was_there = |pointer: &str| receipt.found_empty.iter().any(|found| found == pointer);

        let root = self.document.object_value_or_set();
        let hooks = root.object_value_or_set("hooks");
        for (event, node) in entries {
            node.remove();
            if !was_there(&format!("/hooks/{event}")) {
                remove_if_empty(&hooks, &event);
            }
        }
        if !was_there("/hooks") {
            remove_if_empty(&root, "hooks");
        }
        let needs_version =
            root.object_value("hooks").is_some_and(|left| !left.properties().is_empty());
        let ours = [
            self.agent.quirks().only_managed.filter(|_| receipt.set_only_managed),
            (receipt.set_version && !needs_version).then_some("version"),
        ];
        ours.into_iter().filter_map(|key| root.get(key?)).for_each(|property| property.remove());
        let text = self.document.to_string();
        let is_bare = text.split_whitespace().collect::<String>() == "{}";
        if is_bare && !was_there("") && !self.path.is_symlink() {
            files::remove(&self.path)?;
            let is_made = |folder: &&Path| {
                receipt.made_folder.as_ref().is_some_and(|made| folder.starts_with(made))
            };
            // One that now holds other files stays.
            self.path
                .ancestors()
                .skip(1)
                .take_while(is_made)
                .for_each(|folder| drop(fs::remove_dir(folder)));
        } else {
            let forms = [&*text].into_iter().chain(is_bare.then_some(""));
            let restored = forms.filter_map(|form| receipt.spacing.as_ref()?.restore(form)).next();
            // White space inside a text is content.
            let restored = restored.filter(|old| {
                meaning(self.agent, old).ok().map(|(value, _)| value)
                    == self.document.to_serde_value()
            });
            files::write(&self.path, restored.unwrap_or(text).as_bytes())?;
        }
        self.receipt.iter().try_for_each(|path| files::remove(path)).map(|()| true)
    }

    /// hookcage's handlers, each with its event. One that is alone in its group stands for that.
    fn entries(&self) -> Vec<(String, CstNode)> {
        let hooks = self.document.object_value().and_then(|root| root.object_value("hooks"));
        let is_ours =
            |node: &CstNode| node.to_serde_value().as_ref().and_then(entry::id_in).is_some();
        let mut entries = Vec::new();
        for property in hooks.iter().flat_map(CstObject::properties) {
            for item in property.array_value().map(|list| list.elements()).unwrap_or_default() {
                let group = item.as_object().and_then(|group| group.array_value("hooks"));
                let handlers = group.map_or_else(|| vec![item.clone()], |all| all.elements());
                let ours = Vec::from_iter(handlers.iter().filter(|node| is_ours(node)).cloned());
                let is_all = !ours.is_empty() && ours.len() == handlers.len();
                let nodes = if is_all { vec![item] } else { ours };
                entries.extend(nodes.into_iter().map(|node| (key_of(&property), node)));
            }
        }
        entries
    }

    fn as_found(&self) -> Receipt {
        let events = self.agent.adapter().events.registered.iter();
        let places = ["".into(), "/hooks".into()].into_iter();
        let places = places.chain(events.map(|moment| format!("/hooks/{}", moment.name)));
        let was_empty = |pointer: &String| {
            self.text.is_some() && self.original.pointer(pointer).is_some_and(is_empty)
        };
        let missing = self.path.ancestors().skip(1).take_while(|folder| !folder.exists());
        Receipt {
            found_empty: places.filter(was_empty).collect(),
            made_folder: missing.last().map(Into::into),
            spacing: self.text.as_deref().map(Spacing::of),
            ..Receipt::default()
        }
    }
}

fn meaning(agent: Agent, text: &str) -> Result<(Value, CstRootNode)> {
    let json = text.trim_start_matches(BYTE_ORDER_MARK);
    validate::parse(agent, if json.trim().is_empty() { "{}\n" } else { json })
}

/// Whether a node is directly in an event's list, and not in a group that others share.
fn is_element_of_event(node: &CstNode) -> bool {
    node.ancestors().filter(|ancestor| ancestor.as_array().is_some()).count() == 1
}

fn object(entry: Entry) -> CstInputValue {
    fn input(value: Value) -> CstInputValue {
        match value {
            Value::String(text) => text.into(),
            Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
            number => CstInputValue::Number(number.to_string()),
        }
    }
    CstInputValue::Object(
        entry.into_iter().map(|(key, value)| (key.into(), input(value))).collect(),
    )
}

fn remove_if_empty(object: &CstObject, key: &str) {
    if let Some(property) = object.get(key)
        && property.value().and_then(|value| value.to_serde_value()).as_ref().is_some_and(is_empty)
    {
        property.remove();
    }
}

fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|object| object.is_empty())
}

//! Puts hookcage's entries into a scope's settings, and takes them out.
//!
//! The file is edited as text, so all that is not hookcage's keeps its order and layout.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::entries::{self, ID_PREFIX};
use super::events::REGISTERED;
use super::validate::{self, key_of};
use crate::files;
use crate::home::Home;
use crate::site::{Site, Tier};

/// The managed setting without which a project's own hook could change a call once it is judged.
const ONLY_MANAGED: &str = "allowManagedHooksOnly";

/// What `uninstall` cannot tell from the settings alone.
#[derive(Default, Deserialize, Serialize)]
struct Receipt {
    version: u32,
    /// JSON pointers to the objects and lists that were there, and empty, before `init`.
    found_empty: Vec<String>,
    /// Whether it was `init` that set [`ONLY_MANAGED`].
    #[serde(default)]
    set_only_managed: bool,
}

/// One of Claude Code's settings files.
pub struct Settings {
    pub path: PathBuf,
    site: Site,
    /// A project has none, since any teammate may take its entry out.
    receipt: Option<PathBuf>,
    /// As the file was read. `None` if there was none.
    original: Option<Value>,
    document: CstRootNode,
}

impl Settings {
    pub fn read(site: &Site) -> Result<Self> {
        let path = entries::file(site);
        site.check(&path)?;
        let found = files::read_text(&path)?;
        let text = found.as_deref().filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
        let parse = || {
            // Claude Code drops every hook in a file with so much as a trailing comma.
            let value: Value = serde_json::from_str(text)?;
            validate::shape(&value)?;
            let document = CstRootNode::parse(text, &ParseOptions::default())?;
            let root = document.object_value();
            let hooks = root.as_ref().and_then(|root| root.object_value("hooks"));
            root.iter().chain(&hooks).try_for_each(validate::unique_keys)?;
            anyhow::Ok((value, document))
        };
        let (value, document) = parse().with_context(|| {
            format!(
                "{} is not valid, so it was left as it is; fix it and try again",
                path.display()
            )
        })?;
        let receipt = (site.tier != Tier::Project).then(|| receipt_of(&site.data(), &path));
        Ok(Self { path, site: site.clone(), receipt, original: found.map(|_| value), document })
    }

    /// Whether the user has switched every hook off.
    pub fn disables_hooks(&self) -> bool {
        self.original.as_ref().is_some_and(|settings| settings["disableAllHooks"] == true)
    }

    pub fn allows_other_hooks(&self) -> bool {
        self.document.to_serde_value().is_none_or(|settings| settings[ONLY_MANAGED] != true)
    }

    /// Leaves one current entry for each event. Returns whether that changed the file.
    pub fn register(&self, binary: &str) -> Result<bool> {
        self.original.iter().try_for_each(validate::handlers).with_context(|| {
            format!(
                "Claude Code would ignore every hook in {}; fix it and try again",
                self.path.display()
            )
        })?;
        let (root, entries) = (self.document.object_value_or_set(), self.entries());
        // An administrator's own choice stands.
        let set_only_managed = self.site.tier == Tier::System && root.get(ONLY_MANAGED).is_none();
        if set_only_managed {
            root.append(ONLY_MANAGED, true.into());
        }
        let id = match entries.iter().find_map(|(_, entry)| id_of(entry)) {
            Some(id) => id,
            None => {
                let receipt =
                    Receipt { version: 1, found_empty: self.empty_places(), set_only_managed };
                let receipt = serde_json::to_vec(&receipt)?;
                self.receipt.iter().try_for_each(|path| files::write(path, &receipt))?;
                format!("{ID_PREFIX}{:016x}", getrandom::u64()?)
            }
        };
        let hooks = root.object_value_or_set("hooks");
        for (name, wanted) in entries::wanted(&self.site, binary, &id) {
            let ours: Vec<_> =
                entries.iter().filter(|(event, _)| event == name).map(|(_, entry)| entry).collect();
            if matches!(ours[..], [only] if is_current(only, &wanted)) {
                continue;
            }
            ours.into_iter().for_each(remove_entry);
            hooks.array_value_or_set(name).append(group(wanted));
        }
        self.save()
    }

    /// Takes out all that `register` put in. Returns whether there was any.
    pub fn unregister(&self) -> Result<bool> {
        let entries = self.entries();
        if entries.is_empty() {
            return Ok(false);
        }
        // A lost or broken receipt must not stand in the way.
        let receipt = self
            .receipt
            .as_ref()
            .and_then(|path| serde_json::from_str(&files::require_text(path).ok()?).ok());
        let Receipt { found_empty, set_only_managed, .. } = receipt.unwrap_or_default();
        let was_there = |pointer: &str| found_empty.iter().any(|found| found == pointer);

        let root = self.document.object_value_or_set();
        let hooks = root.object_value_or_set("hooks");
        for (event, entry) in &entries {
            remove_entry(entry);
            if !was_there(&format!("/hooks/{event}")) {
                remove_if_empty(&hooks, event);
            }
        }
        if !was_there("/hooks") {
            remove_if_empty(&root, "hooks");
        }
        if let Some(property) = root.get(ONLY_MANAGED).filter(|_| set_only_managed) {
            property.remove();
        }
        if root.properties().is_empty() && !was_there("") && !self.path.is_symlink() {
            files::remove(&self.path)?;
        } else {
            self.save()?;
        }
        self.receipt.iter().try_for_each(|path| files::remove(path)).map(|()| true)
    }

    fn save(&self) -> Result<bool> {
        let changed = self.document.to_serde_value() != self.original;
        if changed {
            files::write(&self.path, self.document.to_string().as_bytes())?;
        }
        Ok(changed)
    }

    /// hookcage's handlers, each with its event.
    fn entries(&self) -> Vec<(String, CstNode)> {
        let hooks = self.document.object_value().and_then(|root| root.object_value("hooks"));
        let mut entries = Vec::new();
        for property in hooks.iter().flat_map(CstObject::properties) {
            let event = key_of(&property);
            let groups = property.array_value().map(|groups| groups.elements()).unwrap_or_default();
            let handlers =
                groups.iter().filter_map(|group| group.as_object()?.array_value("hooks"));
            let ours = handlers
                .flat_map(|handlers| handlers.elements())
                .filter(|handler| id_of(handler).is_some());
            entries.extend(ours.map(|handler| (event.clone(), handler)));
        }
        entries
    }

    fn empty_places(&self) -> Vec<String> {
        let events = REGISTERED.iter().map(|moment| format!("/hooks/{}", moment.name));
        let places = ["".into(), "/hooks".into()].into_iter().chain(events);
        places
            .filter(|pointer| {
                self.original
                    .as_ref()
                    .and_then(|settings| settings.pointer(pointer))
                    .is_some_and(is_empty)
            })
            .collect()
    }
}

fn receipt_of(data: &Path, settings: &Path) -> PathBuf {
    let digest = Sha256::digest(settings.as_os_str().as_encoded_bytes());
    data.join(format!("claude-{}.json", hex::encode(&digest[..8])))
}

/// Whether `init` has registered the hook in this file, and `uninstall` has not taken it out.
pub fn is_registered_in(home: &Home, settings: &Path) -> bool {
    receipt_of(&home.data(), settings).exists()
}

/// A group with no matcher, which matches everything.
fn group(entry: Vec<(&str, Value)>) -> CstInputValue {
    fn input(value: Value) -> CstInputValue {
        match value {
            Value::String(text) => text.into(),
            Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
            number => CstInputValue::Number(number.to_string()),
        }
    }
    let handler = CstInputValue::Object(
        entry.into_iter().map(|(key, value)| (key.into(), input(value))).collect(),
    );
    CstInputValue::Object(vec![("hooks".into(), CstInputValue::Array(vec![handler]))])
}

fn id_of(handler: &CstNode) -> Option<String> {
    id_in(&handler.to_serde_value()?)
}

/// `None` for a handler that is not hookcage's.
pub(super) fn id_in(handler: &Value) -> Option<String> {
    let args = handler.get("args")?.as_array()?;
    let [_, id] = args.array_windows().find(|[flag, _]| flag == "--id")?;
    id.as_str().filter(|id| id.starts_with(ID_PREFIX)).map(Into::into)
}

fn group_of(handler: &CstNode) -> Option<CstObject> {
    handler.ancestors().find_map(|ancestor| ancestor.as_object())
}

fn is_current(handler: &CstNode, wanted: &[(&str, Value)]) -> bool {
    let matcher =
        group_of(handler).and_then(|group| group.get("matcher")?.value()?.to_serde_value());
    handler.to_serde_value() == Some(wanted.iter().cloned().collect())
        && matcher.is_none_or(|matcher| matcher == "*" || matcher == "")
}

/// Removes a handler, and its group if that holds no other.
fn remove_entry(handler: &CstNode) {
    match group_of(handler) {
        Some(group) if group.array_value("hooks").is_some_and(|all| all.elements().len() == 1) => {
            group.remove()
        }
        _ => handler.clone().remove(),
    }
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

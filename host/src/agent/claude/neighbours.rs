//! The other hooks that Claude Code runs, which may do a policy's work a second time.

use std::path::Path;

use serde_json::Value;

use super::register::PROJECT_SETTINGS;
use crate::agent::entry::{handlers, id_in};
use crate::agent::survey::spelt;
use crate::agent::{Agent, stored};
use crate::audit::Mask;
use crate::site::Site;

/// The standard policy that takes the place of the plugin of that name.
pub const HOOKIFY: &str = "std:hookify";

/// The most bytes of a command that are shown.
const MAX_SHOWN: usize = 200;

#[derive(Default)]
pub struct Neighbours {
    /// Each with its event, what it runs, and where it is set.
    pub hooks: Vec<[String; 3]>,
    /// The hookify plugin's full name, if it is on.
    hookify: Option<String>,
}

impl Neighbours {
    /// Those of a user, and of the project that they are in. A file that cannot be read has none.
    pub fn of(user: &Site, project: Option<&Path>) -> Self {
        let (own, mut found) = (Agent::Claude.file(user), Self::default());
        let installed = stored::value(&own.with_file_name("plugins/installed_plugins.json"));
        let local =
            project.into_iter().flat_map(|root| PROJECT_SETTINGS.map(|name| root.join(name)));
        let mut plugins = serde_json::Map::new();
        for path in
            [own].into_iter().chain(local).chain([Agent::Claude.file(&Site::system(&user.home))])
        {
            let settings = stored::value(&path);
            found.add(&settings, &path.display().to_string());
            plugins.extend(settings["enabledPlugins"].as_object().cloned().unwrap_or_default());
        }
        for (name, _) in plugins.into_iter().filter(|(_, is_on)| *is_on == true) {
            let source = format!("the plugin {name}");
            let copies = &installed["plugins"][&name];
            if name.split('@').next() == Some("hookify") {
                found.hooks.push(["several".into(), "your hookify rules".into(), source]);
                found.hookify = Some(name);
            } else if let Some(folder) = copies.get(0).unwrap_or(copies)["installPath"].as_str() {
                for file in ["hooks/hooks.json", ".claude-plugin/plugin.json"] {
                    found.add(&stored::value(&Path::new(folder).join(file)), &source);
                }
            }
        }
        found
    }

    pub fn hookify_advice(&self) -> Option<String> {
        self.hookify.as_ref().map(|name| {
            format!(
                "`{HOOKIFY}` runs the same rule files as the hookify plugin. With both on, each rule \
                 fires twice; `claude plugin disable {name}` stops that."
            )
        })
    }

    fn add(&mut self, settings: &Value, source: &str) {
        for handler in handlers(settings).filter(|handler| id_in(handler.fields).is_none()) {
            self.hooks.push([
                handler.occasion(),
                Mask::default().text(&spelt(handler.fields), MAX_SHOWN),
                source.into(),
            ]);
        }
    }
}

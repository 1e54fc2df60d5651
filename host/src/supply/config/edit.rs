//! Changes to a config, which keep the user's comments and layout.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, Value};

use super::{Config, check_name};
use crate::home::Home;

impl Config {
    /// Gives a command, and those that give its secrets, the programs that this process finds.
    /// `project` is the one that it is in, whose folders are for no other.
    pub fn settle_command(
        &mut self,
        name: &str,
        home: &Home,
        project: Option<&Path>,
    ) -> Result<()> {
        for (name, definition) in self.definitions(name)? {
            let program = definition
                .settled_program(home)
                .with_context(|| format!("the command `{name}`"))?;
            self.edit(|document| {
                let command = table(table(document.as_table_mut(), "commands")?, &name)?;
                let run = command.get_mut("run").and_then(Item::as_array_mut);
                if let Some(run) = run.filter(|_| definition.program() != program) {
                    run.replace(0, program);
                }
                if let Some(path) =
                    definition.settled_path(project).filter(|path| *path != definition.env["PATH"])
                {
                    assign(table(command, "env")?, "PATH", path.into());
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Adds a command that the config does not have.
    pub fn define(&mut self, name: &str, command: &Table) -> Result<()> {
        self.edit(|document| {
            let added = table(table(document.as_table_mut(), "commands")?, name)?;
            command.iter().for_each(|(key, item)| drop(added.insert(key, item.clone())));
            Ok(())
        })
    }

    /// Adds a policy, or changes one and keeps the settings that are not given.
    pub fn set(
        &mut self,
        name: &str,
        source: &str,
        grant: &[String],
        settings: &[(String, Value)],
    ) -> Result<()> {
        check_name(name)?;
        self.edit(|document| {
            let policy = table(table(document.as_table_mut(), "policies")?, name)?;
            assign(policy, "source", source.into());
            if grant.is_empty() {
                policy.remove("grant");
            } else {
                assign(policy, "grant", Array::from_iter(grant).into());
            }
            for (key, value) in settings {
                assign(table(policy, "settings")?, key, value.clone());
            }
            Ok(())
        })
    }

    /// Removes a policy, and the comments that touch its header. Those further up are kept.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.edit(|document| {
            let policies = table(document.as_table_mut(), "policies")?;
            let Some(Item::Table(removed)) = policies.remove(name) else {
                return Ok(());
            };
            let above = Vec::from_iter(text_of(removed.decor().prefix()).split_inclusive('\n'));
            let gap = above.iter().rposition(|line| line.ends_with('\n') && line.trim().is_empty());
            let kept = above[..gap.unwrap_or(0)].concat();
            if !kept.contains('#') {
                return Ok(());
            }
            let later = policies
                .iter_mut()
                .filter_map(|(_, item)| item.as_table_mut())
                .filter(|table| table.position() > removed.position());
            match later.min_by_key(|table| table.position()) {
                Some(next) => {
                    let above = format!("{kept}{}", text_of(next.decor().prefix()));
                    next.decor_mut().set_prefix(above);
                }
                None => {
                    document.set_trailing(format!("{kept}{}", text_of(Some(document.trailing()))))
                }
            }
            Ok(())
        })
    }

    fn edit(&mut self, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
        let mut document: DocumentMut = self.text.replace("\r\n", "\n").parse()?;
        change(&mut document)?;
        let mut text = document.to_string();

        if self.text.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        *self = Self::parse(&self.path, text)?;
        Ok(())
    }
}

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// The table under `key`, made if it is missing.
fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent
        .get_mut(key)
        .and_then(Item::as_table_like_mut)
        .with_context(|| format!("`{key}` is not a table"))
}

/// Sets a value, and keeps the comments around the old one.
fn assign(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}

//! Asks before changes to production, and before databases, volumes and cloud resources are destroyed.

mod api;
mod command;
mod containers;
mod database;
mod mcp;
mod names;
mod push;
mod sql;
mod target;
mod tasks;
#[cfg(test)]
mod tests;
mod tools;
mod verdict;

use hookcage_sdk::{Action, Event, Finding, policy};
use serde::Deserialize;

use crate::command::{Command, Effect};
use crate::sql::{Harm, Session};
use crate::target::{Scope, Target};
use crate::verdict::{judge, loss};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    production: Vec<String>,
    containers: Vec<String>,
    except_containers: Vec<String>,
}

#[policy(
    name = "infra",
    on = "pre-tool",
    actions = ["run", "mcp", "query"],
    capabilities = "facts",
    rule("production", "Deploying to, pushing to or otherwise changing a production target"),
    rule("teardown", "Destroying infrastructure or stored data that is not plainly disposable"),
    rule("database", "Dropping, emptying or resetting a database that is not plainly temporary"),
    rule("api", "An HTTP call that destroys a resource on a host that is not local"),
    rule("mcp", "An MCP call that destroys a resource or data, or changes production"),
    rule("volumes", "Removing container volumes"),
    rule("container", "Stopping or removing a container that the `containers` setting names"),
    setting("production", "Globs for more names that mean production"),
    setting("containers", "Globs for the names of containers that must keep running"),
    setting("except-containers", "Globs for containers that may be stopped although `containers` matches them")
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let mut scope = Scope::new(event, settings);
    let mut findings = Vec::new();
    // The program whose inline code makes the queries that follow it.
    let mut interpreter = None;
    let (mut session, mut spare) = (Session::default(), None);
    for action in event.actions() {
        match action {
            Action::Run(run) => {
                let found = judge(&mut scope, &tasks::unwrap(Command::new(run)));
                findings.extend(found.into_iter().map(|finding| finding.about(&run)));
                (interpreter, session, spare) = (Some(run), Session::default(), None);
            }
            Action::Query(query) => {
                let Harm::Destroy(what) = database::query(&mut session, query.text) else {
                    continue;
                };
                let is_spare = |run| {
                    let command = Command::new(run);
                    database::opens_spare_database(&scope, run)
                        || scope.target(&command, &command.deed(Effect::Reset, ""))
                            == Target::Disposable
                };
                if !*spare.get_or_insert_with(|| interpreter.is_some_and(is_spare)) {
                    findings.extend(loss(Effect::Reset, what).map(|finding| finding.about(&query)));
                }
            }
            Action::Delete(file) if database::is_kept_in(&scope, &file) => {
                findings.extend(
                    loss(Effect::Reset, &names::short(&format!("rm {file}")))
                        .map(|finding| finding.about(&file)),
                );
            }
            Action::Mcp(call) => findings.extend(mcp::judge(&scope, call)),
            _ => {}
        }
    }
    findings
}

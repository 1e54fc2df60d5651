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

use hookcage_sdk::{Action, Event, Finding, policy};
use serde::Deserialize;

use crate::api::Call;
use crate::command::{Command, Deed, Effect};
use crate::sql::{Harm, Session};
use crate::target::{Scope, Target};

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

fn judge<'a>(scope: &mut Scope<'a>, command: &Command<'a>) -> Vec<Finding> {
    let deeds = [command.look_up(), database::judge(scope, command), tasks::judge(command)];
    let gravest =
        |worst: Deed<'a>, next: Deed<'a>| if next.effect > worst.effect { next } else { worst };
    let deed = deeds.into_iter().flatten().reduce(gravest);

    let mut findings = Vec::from_iter(containers::judge(scope.settings, command));
    findings.extend(push::production(scope, command).map(|how| production("git push", &how)));
    findings.extend(api::judge(scope, command).map(|call| match call {
        Call::Changes(word) => production(command.program, &format!("the host says `{word}`")),
        Call::Destroys(what) => {
            let instead = "Read the resource first, and have the user confirm that it should go.";
            let program = command.program;
            Finding::ask(
                "api",
                format!("`{program}` would make a destructive call ({what}). {instead}"),
            )
        }
    }));
    if let Some(deed) = deed.as_ref().filter(|deed| deed.effect >= Effect::Upload) {
        let target = match deed.effect {
            Effect::Release => Target::Production("it always does".into()),
            _ => scope.target(command, deed),
        };
        if target != Target::Disposable {
            findings.extend(loss(deed.effect, &deed.label));
        }
        // Both rules report, so that switching one off leaves the other.
        if let Target::Production(how) = target {
            findings.push(production(&deed.label, &how));
        }
    }
    scope.note(command, deed.as_ref());
    if !findings.is_empty() && command.is_rehearsal() {
        findings.clear();
    }
    findings
}

fn production(label: &str, how: &str) -> Finding {
    let instead = "Use a dry run or another environment, or have the user confirm the change.";
    Finding::ask("production", format!("`{label}` would change production ({how}). {instead}"))
}

/// The objection to an effect that destroys something wherever it is.
fn loss(effect: Effect, label: &str) -> Option<Finding> {
    let (rule, harm) = match effect {
        Effect::Teardown => (
            "teardown",
            "destroy infrastructure or stored data. List what would go, and have the \
             user confirm it",
        ),
        Effect::Reset => (
            "database",
            "destroy data in a database. Use a test database, narrow the change, or take a backup \
             and have the user confirm it",
        ),
        Effect::Volumes => (
            "volumes",
            "remove volumes and the data in them. Leave the volumes in place, or have the user \
             confirm which can go",
        ),
        _ => return None,
    };
    Some(Finding::ask(rule, format!("`{label}` would {harm}.")))
}

//! Turns what a command would do, and to which target, into findings.

use hookcage_sdk::Finding;

use crate::api::{self, Call};
use crate::command::{Command, Deed, Effect};
use crate::target::{Scope, Target};
use crate::{containers, database, push, tasks};

pub fn judge<'a>(scope: &mut Scope<'a>, command: &Command<'a>) -> Vec<Finding> {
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
pub fn loss(effect: Effect, label: &str) -> Option<Finding> {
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

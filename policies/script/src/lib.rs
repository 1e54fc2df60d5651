//! Runs your own hook scripts.

mod reply;

use hookcage_conditions::{Condition, Fields, When};
use hookcage_sdk::{Event, EventKind, Finding, List, Needs, Reliance, policy};
use serde::Deserialize;

const EVENTS: [(&str, EventKind); 12] = [
    ("pre-tool", EventKind::PreTool),
    ("post-tool", EventKind::PostTool),
    ("tool-failed", EventKind::ToolFailed),
    ("prompt", EventKind::Prompt),
    ("stop", EventKind::Stop),
    ("subagent-start", EventKind::SubagentStart),
    ("subagent-stop", EventKind::SubagentStop),
    ("session-start", EventKind::SessionStart),
    ("session-end", EventKind::SessionEnd),
    ("notification", EventKind::Notification),
    ("config-change", EventKind::ConfigChange),
    ("other", EventKind::Other),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    script: List<Script>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    run: String,
    #[serde(default)]
    on: List<On>,
    #[serde(default)]
    when: List<When>,
    #[serde(default)]
    unless: List<When>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct On(EventKind);

#[policy(
    name = "script",
    on = [
        "pre-tool", "post-tool", "tool-failed", "prompt", "stop", "subagent-start", "subagent-stop",
        "session-start", "session-end", "notification", "config-change", "other"
    ],
    capabilities = ["conversation", "steer", "run:*"],
    setup = setup,
    setting("script", "The scripts, each with the named command to `run`, and optionally `on`, `when` and `unless`"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let (fields, mut findings) = (Fields::of(event), Vec::new());
    for script in settings.script.iter().filter(|script| script.events().contains(&event.kind())) {
        let outcome = match script.condition().hits(&fields) {
            Ok(hits) if hits.is_empty() => continue,
            Ok(_) => event.run_command(&script.run, &[]),
            Err(cause) => Err(cause),
        };
        findings.extend(reply::obey(event, &script.run, outcome));
    }
    findings
}

fn setup(Settings { script: all }: &Settings) -> Result<Needs, String> {
    all.iter().try_for_each(|one| {
        one.condition().check().map_err(|cause| format!("the script `{}`: {cause}", one.run))
    })?;
    let reliance = |one: &Script| {
        let outcome = one.events().contains(&EventKind::PreTool);
        Reliance { event: true, outcome, ..Reliance::on(&one.run) }
    };
    Ok(Needs {
        concerns: all.iter().map(|one| one.condition().concern(&one.events())).collect(),
        reliances: all.iter().map(reliance).collect(),
    })
}

impl Script {
    fn events(&self) -> Vec<EventKind> {
        if self.on.is_empty() {
            vec![EventKind::PreTool]
        } else {
            self.on.iter().map(|on| on.0).collect()
        }
    }

    fn condition(&self) -> Condition<'_> {
        Condition { when: &self.when, unless: &self.unless }
    }
}

impl TryFrom<String> for On {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let found = EVENTS.iter().find(|(known, _)| *known == name).map(|(_, kind)| Self(*kind));
        found.ok_or_else(|| {
            format!(
                "unknown event `{name}`, expected one of `{}`",
                EVENTS.map(|(name, _)| name).join("`, `")
            )
        })
    }
}

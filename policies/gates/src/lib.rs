//! Holds code, commits, deploys and stops until what they need is done.

mod code;
mod commands;
mod gate;
mod papers;
mod progress;
mod scan;

use gate::{Gate, Stage};
use hookcage_conditions::{Command, Fields};
use hookcage_sdk::{
    ActionKind, Concern, Event, EventKind, Finding, Glob, List, Needs, Reliance, policy,
};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    gate: List<Gate>,
    tests: List<Command>,
    deploys: List<Command>,
    code: List<Glob>,
    protect: List<Glob>,
}

impl Default for Settings {
    fn default() -> Self {
        let protect = ["{.env,.env.*,*.pem,*.key}".to_owned().try_into()].into_iter().flatten();
        let (tests, deploys, code) = Default::default();
        Self { gate: List(Gate::usual()), tests, deploys, code, protect: List(protect.collect()) }
    }
}

#[policy(
    name = "gates",
    on = ["pre-tool", "post-tool", "tool-failed", "prompt", "stop"],
    capabilities = ["conversation", "steer", "state", "facts", "read:**", "run:*"],
    setup = setup,
    setting("gate", "The gates. By default, tests must have passed before shipping, and have run before a stop"),
    setting("tests", "More commands that run tests"),
    setting("deploys", "More commands that deploy"),
    setting("code", "Globs of the files that are code. The default is all but prose, pictures and build output"),
    setting("protect", "Globs of the files that are compared at a stop. The default is env files and keys"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let scene = Scene { fields: Fields::of(event), settings };
    match event.kind() {
        EventKind::Prompt => {
            progress::set_holds(event, None);
            Vec::from_iter(scan::start_turn(event, &settings.protect))
        }
        EventKind::PreTool => {
            settings.gate.iter().flat_map(|gate| gate.before_tool(&scene)).collect()
        }
        EventKind::Stop => {
            if let Some(holds) = progress::holds(event) {
                let held =
                    settings.gate.iter().filter(|gate| gate.holds_stop(&scene, holds)).count();
                progress::set_holds(event, (held > 0).then_some(holds + 1));
            }
            Vec::from_iter(scan::compare(event, &settings.protect))
        }
        _ => {
            progress::record(&scene);
            scan::note_seen(event, &settings.protect);
            Vec::new()
        }
    }
}

fn setup(settings: &Settings) -> Result<Needs, String> {
    let gates = || settings.gate.iter();
    gates().try_for_each(Gate::check)?;
    let after = || Concern::on(&[EventKind::PostTool, EventKind::ToolFailed]);
    let changes = [ActionKind::Write, ActionKind::Delete];
    let mut concerns = Vec::from_iter(gates().flat_map(|gate| gate.concerns(settings)));
    if gates().any(Gate::follows_edits) {
        concerns.push(
            after().actions(&changes).programs(
                settings.programs(None).into_iter().chain(code::EDITORS.map(String::from)),
            ),
        );
    }
    if !settings.protect.is_empty() {
        concerns.push(after().actions(&changes).files(settings.protect.iter()));
    }
    if !settings.protect.is_empty() || gates().any(|gate| gate.is_before(Stage::Stop)) {
        concerns.push(Concern::on(&[EventKind::Prompt, EventKind::Stop]));
    }
    let reliances =
        gates().flat_map(|gate| gate.run.iter()).map(|name| Reliance::on(name)).collect();
    Ok(Needs { concerns, reliances })
}

/// An event, and what the settings make of it.
struct Scene<'a> {
    fields: Fields<'a>,
    settings: &'a Settings,
}

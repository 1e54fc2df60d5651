//! `hookcage doctor`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::target::{folders_up_from, require_project};
use super::verify;
use crate::agent::{Agent, Gravity, Problem, Review};
use crate::cache::Cache;
use crate::home::Home;
use crate::site::{Site, Tier};
use crate::waiver::Waivers;
use crate::{audit, binary, plan, terminal};

/// The README's command, made to replace a binary of the same version.
const INSTALL_STATIC: &str = "RUSTFLAGS='-C target-feature=+crt-static' \
    cargo install --locked --target host-tuple --git URL hookcage --force";

/// Prove that each agent is guarded here, or say what to fix
#[derive(clap::Args)]
#[command(
    after_help = "It sends a harmless probe through each of hookcage's entries, and runs nothing of a project's. \
    Exits 1 if you are not protected.\n\nExample: hookcage doctor"
)]
pub struct Args {
    /// Check only this agent [default: each that is found]
    #[arg(long, value_enum, value_delimiter = ',')]
    agent: Vec<Agent>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Ok,
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    status: Status,
    subject: String,
    finding: String,
    fix: Option<String>,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

pub fn run(Args { agent, json }: Args, home: &Home) -> Result<()> {
    let (project, mut findings) = (require_project(home).ok(), Findings::default());
    let folders = folders_up_from(&std::env::current_dir()?, home).unwrap_or_default();
    let is_sound = findings.of_policies(home, project.as_deref());
    findings.of_files(home);
    let mut binaries = BTreeSet::from_iter(binary::stable_path());
    for one in if agent.is_empty() { Agent::found(home) } else { agent } {
        let review = Review::of(one, home, &folders);
        binaries.extend(review.programs());
        terminal::spinning(&format!("Probing {}", one.title()), |_| {
            findings.of_agent(one, review, is_sound)
        });
    }
    findings.of_binaries(binaries);

    let Findings(findings) = findings;
    let failed = findings.iter().filter(|one| one.status == Status::Failed).count();
    if json {
        terminal::json(&serde_json::json!({"protected": failed == 0, "findings": findings}))?;
    } else {
        terminal::table(&Vec::from_iter(findings.into_iter().flat_map(lines)))?;
    }
    ensure!(
        failed == 0,
        "you are not protected as you should be: {failed} failed. `--agent NAME` checks only an agent that you use"
    );
    if json { Ok(()) } else { terminal::say("You are protected.") }
}

fn lines(Finding { status, subject, finding, fix }: Finding) -> impl Iterator<Item = [String; 3]> {
    let status = match status {
        Status::Ok => "ok",
        Status::Warning => "warning",
        Status::Failed => "FAILED",
    };
    let fix = fix.map(|fix| [String::new(), String::new(), format!("Fix: {fix}")]);
    [[status.into(), subject, finding]].into_iter().chain(fix)
}

impl Findings {
    /// What is as it should be has an empty `fix`.
    fn add(&mut self, status: Status, subject: &str, finding: String, fix: &str) {
        let fix = (!fix.is_empty()).then(|| fix.into());
        self.0.push(Finding { status, subject: subject.into(), finding, fix });
    }

    /// Gives whether all are sound.
    fn of_policies(&mut self, home: &Home, project: Option<&Path>) -> bool {
        let rows = Vec::from_iter(Site::all(home, project).iter().flat_map(verify::rows));
        for verify::Row { scope, name, error, off, .. } in &rows {
            let label = name.as_ref().map_or_else(
                || format!("the {scope} scope"),
                |name| format!("`{}`", scope.label(name)),
            );
            if let Some(cause) = error {
                let fix = "Correct that. `hookcage pause 10m` lets you work meanwhile.";
                self.add(Status::Failed, "policies", format!("{label} is broken: {cause}"), fix);
            } else if let (Some(why), Some(_)) = (off, name) {
                self.add(
                    Status::Warning,
                    "policies",
                    format!("{label} is off: {why}"),
                    "See `hookcage trust`.",
                );
            }
        }
        let is_sound = rows.iter().all(|row| row.error.is_none());
        let guards = |tier| rows.iter().any(|row| row.scope == tier && row.is_guarding);
        if let Some(end) = Waivers::read(home).paused_until() {
            let finding =
                format!("yours and the project's are paused until {}", terminal::local(end));
            self.add(Status::Failed, "policies", finding, "Run `hookcage resume`.");
        } else if is_sound && ![Tier::System, Tier::User, Tier::Project].into_iter().any(guards) {
            let config = Site::user(home).config();
            let fix = &format!(
                "Switch one on with `hookcage add std:NAME`. With no {}, the seven guards are on.",
                config.display()
            );
            self.add(Status::Failed, "policies", "none is on that can stop a tool".into(), fix);
        } else if is_sound {
            let count = rows.iter().filter(|row| row.off.is_none()).count();
            self.add(Status::Ok, "policies", format!("{count} on, verified and compiled"), "");
        }
        is_sound
    }

    fn of_files(&mut self, home: &Home) {
        let site = Site::user(home);
        if let Err(error) = site.exclusive().and_then(|_turn| Cache::check(&site)) {
            let finding = format!("{error:#}, so a call may have to compile each policy anew");
            let fix =
                format!("Make {} a folder that only you own and can write.", site.data().display());
            self.add(Status::Warning, "cache", finding, &fix);
        }
        if !plan::last_log_settings(home).is_enabled() {
            let finding = "it is off, so `why` and `approve` have nothing to go on".into();
            self.add(Status::Warning, "log", finding, "Take `enabled = false` out of [log].");
        } else if let Err(error) = audit::check(home) {
            self.add(Status::Warning, "log", format!("{error:#}"), "Remove what is in its way.");
        }
    }

    /// It is a failure only where a project sets such a variable, which the agent's review finds.
    fn of_binaries(&mut self, paths: BTreeSet<PathBuf>) {
        for path in paths.iter().filter(|path| binary::is_static(path) == Some(false)) {
            let finding = format!(
                "{} is not static, so a project that sets LD_PRELOAD can run its own code in it",
                path.display()
            );
            let fix = format!(
                "Run `{INSTALL_STATIC}` with the repository's URL, or `make install` in a checkout. \
                Then run the new binary's `hookcage init`."
            );
            self.add(Status::Warning, "binary", finding, &fix);
        }
    }

    fn of_agent(&mut self, agent: Agent, mut review: Review, are_policies_sound: bool) {
        let (title, answered) = (agent.title(), review.probe(are_policies_sound));
        let is_guarded = review.problems.iter().all(|problem| problem.gravity == Gravity::Warning);
        if is_guarded && review.is_registered() {
            let files = Vec::from_iter(review.files().map(|one| one.path.display().to_string()));
            self.add(
                Status::Ok,
                title,
                format!("{answered} entries in {} answer the probe", files.join(" and ")),
                "",
            );
        } else if is_guarded {
            let fix = format!("Run `hookcage init --agent {}`.", agent.name());
            self.add(Status::Failed, title, "hookcage is not registered".into(), &fix);
        }
        for Problem { gravity, what, fix } in review.problems {
            let status = if gravity == Gravity::Warning { Status::Warning } else { Status::Failed };
            self.add(status, title, what, &fix);
        }
    }
}

//! Takes a call through its actions, each scope's plan and the sandbox to a verdict.

mod cage;
mod describe;
mod memory;
mod tally;

use std::cell::LazyCell;
use std::mem;
use std::time::Instant;

use anyhow::{Result, anyhow};
pub use describe::{Description, locate};
use hookcage_contract::{Action, EventKind, Finding, Severity, Unknown, Unresolved};
use tally::Tally;

use crate::call::Call;
use crate::home::Home;
use crate::machine::Disk;
use crate::named::TIME_IN_ALL;
use crate::plan::{Off, Plan};
use crate::sandbox::Sandbox;
use crate::site::{Site, Tier};
use crate::state::Session;
use crate::verdict::{Decision, HOST, Verdict};

/// The events at which the user is sure to see what they are told.
const WATCHED: [EventKind; 3] = [EventKind::PreTool, EventKind::Prompt, EventKind::SessionStart];

/// A verdict, and the actions that it was reached on.
pub struct Judgement {
    pub verdict: Verdict,
    pub actions: Vec<Action>,
}

/// The verdict so far, which stands if the host crashes or overruns in a project's scope.
pub struct Standing(Verdict, EventKind);

impl Standing {
    pub fn after(&self, cause: &str) -> Verdict {
        let mut verdict = self.0.clone();
        verdict.merge(cage::failure(self.1, cause));
        verdict
    }
}

pub enum Mode<'a> {
    /// For the hook, which is told the verdict so far before a project's scope is entered.
    Live(&'a dyn Fn(Standing)),
    /// Nothing is started or remembered.
    Dry,
}

struct Judge<'a> {
    home: &'a Home,
    mode: Mode<'a>,
    sandbox: Sandbox,
    until: Instant,
    tally: Tally,
}

/// A policy that fails, and all that fails in a project, is part of the verdict. An error is a
/// failure of the host.
pub fn judge(home: &Home, call: Call, mode: Mode) -> Result<Judgement> {
    let mut tally = Tally::default();
    tally.is_live = matches!(mode, Mode::Live(_));
    let mut judge = Judge {
        home,
        mode,
        sandbox: Sandbox::default(),
        until: Instant::now() + TIME_IN_ALL,
        tally,
    };
    let (was_held, subagent) = (call.was_held, call.subagent.clone());
    let (session, actions) = judge.hear(call)?;

    if judge.tally.wanted_trust {
        judge.tell_once(
            &session,
            "A policy's command works in this project, and so waits for `hookcage trust`.",
        );
    }
    let Tally { mut verdict, stores, .. } = judge.tally;
    let faults = stores.into_iter().filter_map(|store| store.commit().err());
    verdict
        .notices
        .extend(faults.map(|fault| format!("hookcage lost a policy's state: {fault:#}")));
    if let Mode::Live(_) = judge.mode {
        memory::bound_holds(&mut verdict, &session, subagent.as_deref(), was_held);
    }
    Ok(Judgement { verdict, actions })
}

impl Judge<'_> {
    fn hear(&mut self, call: Call) -> Result<(Session, Vec<Action>)> {
        let (kind, rewrite) = (call.kind, call.rewrite);
        let disk = Disk::default();
        let places = locate(self.home, &call, &disk, self.until);
        let (session, sites) = (places.session.clone(), Site::all(self.home, places.root()));
        // Most events concern no policy, and are never described.
        let mut call = LazyCell::new(|| Description::new(call, places, &disk));
        if kind == EventKind::PreTool {
            self.tally.verdict.add(HOST, call.event.actions.iter().filter_map(unparsed).collect());
        }
        for site in &sites {
            if let (Tier::Project, Mode::Live(checkpoint)) = (site.tier, &self.mode) {
                let verdict = Verdict { holds: Vec::new(), ..self.tally.verdict.clone() };
                checkpoint(Standing(verdict, kind));
            }
            match (self.hear_scope(site, &session, kind, &|| &call), site.tier) {
                (Ok(()), _) => {}
                (Err(error), Tier::Project) if WATCHED.contains(&kind) => {
                    self.tally.verdict.merge(cage::failure(kind, &format!("{error:#}")))
                }
                (Err(_), Tier::Project) => {}
                (Err(error), _) => {
                    let fix = "The user can fix the file, and check it with `hookcage verify`";
                    return Err(anyhow!("{error:#}. {fix}"));
                }
            }
        }
        let Some(call) = LazyCell::get_mut(&mut call) else {
            return Ok((session, Vec::new()));
        };

        let fields = mem::take(&mut self.tally.input);
        if fields.is_empty() || self.tally.verdict.decision() == Decision::Deny {
            return Ok((session, mem::take(&mut call.event.actions)));
        }
        let (input, changed) = rewrite(&call.payload.json, fields)
            .map_err(|error| anyhow!("a policy's change to the input is of no use: {error:#}"))?;
        self.tally.verdict.input = Some(input);
        self.tally.start_over();
        self.hear(changed)
    }

    fn hear_scope<'d>(
        &mut self,
        site: &Site,
        session: &Session,
        kind: EventKind,
        call: &dyn Fn() -> &'d Description,
    ) -> Result<()> {
        let plan = Plan::load(site, &self.sandbox)?;
        if WATCHED.contains(&kind) && !plan.off().is_empty() {
            let line =
                |Off { name, why }: &Off| format!("This project's policy `{name}` is off: {why}.");
            self.tell_once(session, &Vec::from_iter(plan.off().iter().map(line)).join("\n"));
        }
        if plan.concerns(kind) {
            let steps = plan.steps(site, &self.sandbox, &call().event)?;
            self.tally.hear(site, steps, call());
            if site.tier != Tier::Project {
                self.tally.verdict.output = self.tally.changed_output(call());
            }
        }
        Ok(())
    }

    fn tell_once(&mut self, session: &Session, notice: &str) {
        if matches!(self.mode, Mode::Dry) || memory::is_news(session, notice) {
            self.tally
                .verdict
                .merge(Verdict { notices: vec![notice.into()], ..Verdict::default() });
        }
    }
}

/// No policy can vouch for shell text that could not be followed, so the host asks.
fn unparsed(action: &Action) -> Option<Finding> {
    let Action::Unknown(Unknown { what: Unresolved::Syntax, text, .. }) = action else {
        return None;
    };
    let reason = format!(
        "hookcage cannot tell what this command does: {text}. Fix it, or write it more simply."
    );
    Some(Finding { rule: "unparsed".into(), severity: Severity::Ask, reason, action: None })
}

//! Takes a call through its actions, each scope's plan and the sandbox to a verdict.

mod cage;
mod describe;
mod memory;
mod supplied;
mod tally;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::mem;
use std::time::Instant;

use anyhow::{Result, anyhow};
pub use describe::{Description, locate};
use hookcage_contract::{Action, EventKind, Finding, Severity, Unknown, Unresolved};
use hookcage_matching::Glob;
use memory::Holds;
use tally::Tally;

use crate::call::{Call, Rewrite};
use crate::home::Home;
use crate::machine::Disk;
use crate::named::TIME_IN_ALL;
use crate::plan::{Off, Plan, Roster, Step};
use crate::sandbox::Sandbox;
use crate::site::{Site, Tier};
use crate::state::Session;
use crate::verdict::{Decision, HOST, Verdict};
use crate::waiver::Waivers;
use crate::{advice, audit, terminal};

/// The events at which the user is sure to see what they are told.
const WATCHED: [EventKind; 3] = [EventKind::PreTool, EventKind::Prompt, EventKind::SessionStart];

/// A verdict, and the actions that it was reached on.
pub struct Judgement {
    pub verdict: Verdict,
    pub actions: Vec<Action>,
    pub project: Option<String>,
    /// The digest of each policy that ran, by its label.
    pub ran: BTreeMap<String, String>,
    /// `None` if they are not known, since the host has failed or is paused.
    pub log: Option<audit::Settings>,
    /// What an approval would be for, if the hook is to stop the call.
    pub digest: Option<Vec<u8>>,
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Self {
        let (actions, project, ran, log, digest) = Default::default();
        Self { verdict, actions, project, ran, log, digest }
    }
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
    /// The same for many calls, which share these plans. No pause applies.
    Replay(&'a Roster),
}

struct Judge<'a> {
    home: &'a Home,
    mode: Mode<'a>,
    sandbox: Sandbox,
    until: Instant,
    tally: Tally,
    /// The projects that the system and the user leave out.
    ignore: Vec<Glob>,
    is_paused: bool,
}

/// A call, and the scopes that judge it.
struct Subject {
    kind: EventKind,
    session: Session,
    sites: Vec<Site>,
    /// Most events concern no policy, and are never described.
    description: LazyCell<Description, Box<dyn FnOnce() -> Description>>,
}

/// A policy that fails, and all that fails in a project, is part of the verdict. An error is a
/// failure of the host.
///
/// The system and the user have had all their say before a project's files are so much as read.
pub fn judge(home: &Home, caller: impl Rewrite, call: Call, mode: Mode) -> Result<Judgement> {
    let tally = Tally::new(matches!(mode, Mode::Live(_)));
    let until = Instant::now() + TIME_IN_ALL;
    let pause =
        (!matches!(mode, Mode::Replay(_))).then(|| Waivers::read(home).paused_until()).flatten();
    let (sandbox, ignore, is_paused) = (Sandbox::default(), Vec::new(), pause.is_some());
    let mut judge = Judge { home, mode, sandbox, until, tally, ignore, is_paused };
    let holds = Holds::new(&call);

    let mut subject = judge.hear_system_and_user(call)?;
    if let Some(fields) = judge.tally.start_over() {
        let (input, changed) = caller
            .rewrite(&subject.description.payload.json, fields)
            .map_err(|error| anyhow!("a policy's change to the input is of no use: {error:#}"))?;
        judge.tally.verdict.input = Some(input);
        subject = judge.hear_system_and_user(changed)?;
    }
    judge.settle(&subject, &holds);
    if let Some(end) = pause {
        judge.tell_of_pause(&subject, &terminal::local(end));
    } else if let Some(root) = &subject.session.project {
        judge.hear_project(&Site::project(home, root.as_ref()), &subject);
        judge.settle(&subject, &holds);
    }
    let is_stopped = matches!(judge.mode, Mode::Live(_))
        && matches!(subject.kind, EventKind::PreTool | EventKind::Prompt)
        && judge.tally.verdict.decision() >= Decision::Ask;
    let digest = is_stopped.then(|| subject.description.digest());
    let described = LazyCell::get_mut(&mut subject.description);
    let actions = described.map(|call| mem::take(&mut call.event.actions)).unwrap_or_default();
    let Tally { verdict, digests: ran, log, .. } = judge.tally;
    Ok(Judgement {
        verdict,
        actions,
        project: subject.session.project,
        ran,
        log: log.or_else(|| (!is_paused).then(Default::default)),
        digest,
    })
}

impl Judge<'_> {
    fn hear_system_and_user(&mut self, call: Call) -> Result<Subject> {
        let disk = Disk::default();
        let places = locate(self.home, &call, &disk, self.until);
        let has_tool = call.tool.is_some();
        let mut sites = Site::all(self.home, places.root());
        sites.retain(|site| !self.is_paused || site.tier == Tier::System);
        let subject = Subject {
            kind: call.kind,
            session: places.session.clone(),
            sites,
            description: LazyCell::new(Box::new(move || Description::new(call, places, &disk))),
        };
        if has_tool {
            // The audit log has its actions, whether or not a policy wants them.
            LazyCell::force(&subject.description);
        }
        if subject.kind == EventKind::PreTool && !subject.sites.is_empty() {
            let actions = subject.description.event.actions.iter();
            self.tally.verdict.add(HOST, actions.filter_map(unparsed).collect());
        }
        for site in subject.sites.iter().filter(|site| site.tier != Tier::Project) {
            self.hear(site, &subject).map_err(|error| {
                anyhow!("{error:#}. The user can fix the file, and check it with `hookcage verify`")
            })?;
        }
        if subject.kind == EventKind::SessionStart {
            advice::gather_code();
        }
        if let Some(call) = LazyCell::get(&subject.description) {
            self.tally.verdict.output = self.tally.changed_output(call);
        }
        Ok(subject)
    }

    fn hear_project(&mut self, site: &Site, subject: &Subject) {
        let has_scope = subject.sites.iter().any(|site| site.tier == Tier::Project);
        let waiting = mem::take(&mut self.tally.waiting);
        if !has_scope && waiting.is_empty() {
            return;
        }
        if let Mode::Live(checkpoint) = self.mode {
            checkpoint(Standing(self.tally.verdict.clone(), subject.kind));
        }
        let supplied =
            waiting.into_iter().try_for_each(|step| self.hear_supplied(step, site, subject));
        let own = if has_scope { self.hear(site, subject) } else { Ok(()) };
        if let Err(error) = supplied.and(own)
            && WATCHED.contains(&subject.kind)
        {
            self.tally.verdict.merge(cage::failure(subject.kind, &format!("{error:#}")));
        }
    }

    /// Runs the system's or the user's policy on the project's rule files.
    fn hear_supplied(&mut self, step: Step, site: &Site, subject: &Subject) -> Result<()> {
        let (call, is_observing) = (&subject.description, step.setup.tuning.observe);
        for (step, files) in supplied::caged(step, site, &self.ignore, call)? {
            let (waits, told) =
                (step.setup.tuning.observe && !is_observing, self.tally.verdict.notices.len());
            self.tally.run(site, step, files, call);
            if waits && self.tally.verdict.notices.len() > told {
                let notice = "This project's rules on prompts and stops wait for `hookcage trust`.";
                self.tell_once(&subject.session, notice);
            }
        }
        Ok(())
    }

    fn hear(&mut self, site: &Site, subject: &Subject) -> Result<()> {
        let plan = match self.mode {
            Mode::Replay(roster) => roster.plan(site)?,
            _ => Plan::load(site, &self.sandbox)?,
        };
        if site.tier != Tier::Project {
            self.tally.log = self.tally.log.or(plan.general().log);
            self.ignore.extend(plan.general().ignore.iter().cloned());
            if subject.kind == EventKind::SessionStart {
                plan.warm_up();
            }
        }
        if WATCHED.contains(&subject.kind) && !plan.off().is_empty() {
            let line =
                |Off { name, why }: &Off| format!("This project's policy `{name}` is off: {why}.");
            self.tell_once(
                &subject.session,
                &Vec::from_iter(plan.off().iter().map(line)).join("\n"),
            );
        }
        if plan.concerns(subject.kind) {
            let steps = plan.steps(site, &self.sandbox, &subject.description.event)?;
            self.tally.hear(site, steps, &subject.description);
        }
        Ok(())
    }

    /// Makes the verdict so far fit to be sent.
    fn settle(&mut self, Subject { session, .. }: &Subject, holds: &Holds) {
        if mem::take(&mut self.tally.wanted_trust) {
            self.tell_once(
                session,
                "A policy's command works in this project, and so waits for `hookcage trust`.",
            );
        }
        if let Mode::Live(_) = self.mode {
            holds.bound(&mut self.tally.verdict, session);
        }
    }

    fn tell_of_pause(&mut self, subject: &Subject, end: &str) {
        self.tally.verdict.deeds.insert(format!("{HOST}/paused"));
        let is_start = matches!(subject.kind, EventKind::Prompt | EventKind::SessionStart);
        if is_start || matches!(self.mode, Mode::Dry) {
            let notice = format!("hookcage is paused until {end}. `hookcage resume` ends that.");
            self.tell_once(&subject.session, &notice);
        }
    }

    fn tell_once(&mut self, session: &Session, notice: &str) {
        if !matches!(self.mode, Mode::Live(_)) || memory::is_news(session, notice) {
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

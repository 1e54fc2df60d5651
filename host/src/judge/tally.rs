//! Runs policies one by one, and adds up what they answer.

use std::collections::BTreeMap;
use std::mem;

use hookcage_contract::EventKind;
use serde_json::{Map, Value};

use super::{Description, cage, supplied};
use crate::audit;
use crate::named::{Record, Runner};
use crate::output::Replacement;
use crate::plan::{Setup, Step};
use crate::rule_files::RuleFile;
use crate::sandbox::{Access, Answer, Effect, Readable, Run, What};
use crate::site::{Site, Tier};
use crate::state::Store;
use crate::terminal;
use crate::verdict::{Decision, Verdict};

/// How many of a hook's instances are left for the end of its process.
const MOST_INSTANCES_LEFT: usize = 8;

#[derive(Default)]
pub struct Tally {
    pub verdict: Verdict,
    /// Whether policies can change their state and start commands.
    is_live: bool,
    /// Whether the input has been changed, so that only findings and approvals still count.
    is_final: bool,
    /// The policies that have run on this input, and whether on a project's rule files.
    ran: Vec<(String, Setup, bool)>,
    /// The digest of each policy that has run, by its label.
    pub digests: BTreeMap<String, String>,
    /// The policies that have yet to run on the project's rule files.
    pub waiting: Vec<Step>,
    /// The fuel that the project has used.
    project_fuel: u64,
    /// The system's, or else the user's.
    pub log: Option<audit::Settings>,
    output: Vec<Replacement>,
    withholds: bool,
    /// The fields of the input that are to be changed.
    input: Map<String, Value>,
    /// What the model is told if they are.
    changes: Vec<String>,
    /// What each policy found in its store and got from its commands, for a second hearing.
    earlier: BTreeMap<String, (Store, Vec<Record>)>,
    /// Whether a command was refused because the project is not trusted.
    pub wanted_trust: bool,
}

impl Tally {
    pub fn new(is_live: bool) -> Self {
        Self { is_live, ..Self::default() }
    }

    pub fn hear(&mut self, site: &Site, steps: Vec<Step>, call: &Description) {
        for step in steps {
            let files = supplied::rule_files(&step.setup, site, call);
            let has_rule_files = !step.setup.rule_files.is_empty();
            if has_rule_files && site.tier != Tier::Project {
                self.waiting.push(step.clone());
            }
            if !(has_rule_files && files.is_empty()) {
                self.run(site, step, files, call);
            }
        }
    }

    pub fn run(&mut self, site: &Site, step: Step, rule_files: Vec<RuleFile>, call: &Description) {
        let (Step { name, setup, program }, is_project) = (step, site.tier == Tier::Project);
        // A project's policies are heard once, on the input that is to run.
        self.is_final &= !is_project;
        let same = (name, setup, is_project && !rule_files.is_empty());
        // It would only repeat the same policy of a higher scope.
        if program.is_ok() && self.ran.contains(&same) {
            return;
        }
        let (name, setup, _) = &same;
        let label = site.tier.label(name);
        let answer = program.and_then(|program| {
            let most_fuel = is_project.then(|| cage::fuel(call) - self.project_fuel);
            let access = Access { rule_files, most_fuel, ..self.access(site, &label, setup) };
            let Run { result, fuel, access, .. } =
                program.evaluate(&setup.settings, access, &call.event, &call.payload);
            self.project_fuel += if is_project { fuel } else { 0 };
            self.digests.insert(label.clone(), setup.sha256.clone());
            self.put_away(&label, access, result.is_ok());
            result.map_err(|fault| match (site.tier, site.tier.flag()) {
                (Tier::Project, _) => fault.to_string(),
                (_, flag) => format!(
                    "{fault}. Ask the user to update it, or to run `hookcage remove {name}{flag}`"
                ),
            })
        });
        let mut own = match answer {
            Ok(answer) => self.weigh(answer, site.tier, &label, setup, call),
            Err(cause) => {
                self.withholds |= setup.rewrites && !setup.tuning.observe;
                let cause = format!("the policy `{label}` failed: {cause}.");
                match site.tier {
                    Tier::Project => cage::failure(call.event.kind, &cause),
                    _ => Verdict::failure(call.event.kind, &cause),
                }
            }
        };
        own.objections.iter_mut().for_each(|one| one.is_binding = site.tier == Tier::System);
        self.verdict.merge(if setup.tuning.observe { own.observed() } else { own });
        self.ran.push(same);
    }

    /// The fields of the input that are to be changed, if any are. Then it is ready to hear the new
    /// input, which no approval so far was of.
    pub fn start_over(&mut self) -> Option<Map<String, Value>> {
        if self.input.is_empty() || self.verdict.decision() == Decision::Deny {
            return None;
        }
        self.is_final = true;
        self.verdict.objections.iter_mut().for_each(|objection| objection.action = None);
        self.ran.clear();
        self.waiting.clear();
        self.verdict.context.append(&mut self.changes);
        self.verdict.approvals.clear();
        Some(mem::take(&mut self.input))
    }

    /// What the model gets in place of the tool's output.
    pub fn changed_output(&self, call: &Description) -> Option<Value> {
        let output =
            call.output.as_ref().filter(|_| self.withholds || !self.output.is_empty())?.clone();
        Some(if self.withholds { output.withheld() } else { output.replaced(self.output.clone()) })
    }

    fn access(&mut self, site: &Site, label: &str, setup: &Setup) -> Access {
        let is_live = self.is_live && !self.is_final;
        let (state, records) = self
            .earlier
            .remove(label)
            .unwrap_or_else(|| (Store::new(label.into(), is_live), Vec::new()));
        Access {
            readable: Readable {
                globs: setup.readable.clone(),
                fence: site.root().map(Into::into),
            },
            state,
            commands: Runner {
                commands: setup.commands.clone(),
                is_live,
                records,
                wanted_trust: false,
            },
            log: self.log.unwrap_or_default(),
            is_near_exit: is_live && self.ran.len() < MOST_INSTANCES_LEFT,
            ..Access::default()
        }
    }

    /// Writes a policy's store at once, so that calls which overlap wait no longer than they must.
    fn put_away(
        &mut self,
        label: &str,
        Access { state, commands, .. }: Access,
        has_answered: bool,
    ) {
        self.wanted_trust |= commands.wanted_trust;
        self.earlier.insert(label.into(), (state.as_found(), commands.lasting()));
        if has_answered && let Err(fault) = state.commit() {
            self.verdict.notices.push(format!("hookcage lost the state of `{label}`: {fault:#}"));
        }
    }

    fn weigh(
        &mut self,
        answer: Answer,
        tier: Tier,
        label: &str,
        setup: &Setup,
        call: &Description,
    ) -> Verdict {
        let (mut own, tuning, scene) = (Verdict::default(), &setup.tuning, call.scene());
        let is_caged = tier == Tier::Project && !setup.has_capabilities;
        let findings = answer
            .findings
            .into_iter()
            .filter_map(|finding| tuning.apply(finding, scene))
            .collect();
        own.add(
            label,
            if tier == Tier::Project { cage::findings(findings, is_caged) } else { findings },
        );
        if is_caged
            && !tuning.observe
            && call.event.kind == EventKind::Prompt
            && own.decision() >= Decision::Ask
        {
            own.notices.push("`hookcage untrust --ignore` leaves this project's rules out.".into());
        }
        let most = if is_caged { cage::MAX_FINDINGS } else { usize::MAX };
        for Effect { rule, what } in answer.effects.into_iter().take(most) {
            let is_hold = matches!(what, What::KeepWorking(_));
            if tuning.observe && !is_hold || !tuning.is_on(&rule, None, scene) {
                continue;
            }
            if matches!(what, What::Output(..)) && call.output.is_none() {
                if call.event.kind == EventKind::PostTool && own.notices.is_empty() {
                    own.notices.push(format!("`{label}` could not change this output, since the agent lets no hook do that."));
                }
                continue;
            }
            own.deeds.insert(format!("{label}/{rule}"));
            let said = |text: &str| {
                let text = terminal::lines(&hookcage_credentials::redacted(text));
                format!(
                    "{} [{label}/{rule}]",
                    if tier == Tier::Project { cage::labelled(&text, is_caged) } else { text }
                )
            };
            match (what, call.event.kind) {
                (What::Output(..) | What::Input(..) | What::Approve(_), _)
                    if tier == Tier::Project => {}
                (What::Approve(reason), EventKind::PreTool) => own.approvals.push(said(&reason)),
                _ if self.is_final => {}
                (What::Output(range, text), _) => self.output.push(Replacement { range, text }),
                (What::Context(text), _) => own.context.push(said(&text)),
                (What::KeepWorking(reason), EventKind::Stop | EventKind::SubagentStop) => {
                    own.holds.push(said(&reason))
                }
                (What::Input(field, value), EventKind::PreTool) => match self.input.get(&field) {
                    None => {
                        self.changes.push(said(&format!(
                            "hookcage changed this call's {field:?} to {value}"
                        )));
                        self.input.insert(field, value);
                    }
                    Some(earlier) if *earlier == value => {}
                    Some(_) => own
                        .notices
                        .push(said(&format!("A second change to {field:?} was left out."))),
                },
                (What::Approve(_) | What::KeepWorking(_) | What::Input(..), _) => {}
            }
        }
        own
    }
}

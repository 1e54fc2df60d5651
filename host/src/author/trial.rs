//! Runs a module on its cases, in the real sandbox and a throwaway home.

use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use hookcage_contract::{Outcome, Severity};
use hookcage_manifest::Manifest;
use serde::Serialize;
use serde_json::{Map, Value};
use tempfile::TempDir;

use super::cases::{Case, Expected, Line};
use super::keys;
use crate::agent::{self, Hint};
use crate::call::Call;
use crate::files;
use crate::home::Home;
use crate::judge::{Description, locate};
use crate::machine::Disk;
use crate::named::{Record, Runner};
use crate::plan::Route;
use crate::sandbox::{self, Access, Answer, Program, Readable, Run, Sandbox, What};
use crate::state::Store;
use crate::supply::{Module, Signature, VerifiedModule, globs_in, hint, rule_files_in};

/// How one case went.
#[derive(Default, Serialize)]
pub struct Report {
    pub ok: bool,
    /// Why the policy gave no answer.
    pub fault: Option<String>,
    /// Each finding and effect, in the words of a case.
    pub answers: Vec<String>,
    /// `None` if the policy's manifest does not ask for the call.
    pub fuel: Option<u64>,
    pub debug: Vec<String>,
}

pub struct Trial {
    program: Program,
    manifest: Manifest,
    home: Home,
    project: PathBuf,
    settings: String,
    commands: Vec<Record>,
    _root: TempDir,
}

/// Only a signed module can be compiled, and this key is trusted nowhere.
pub fn for_trying(module: Module) -> Result<VerifiedModule> {
    let signature = Signature::sign(module.bytes(), &keys::generate()?)?;
    module.verify(&signature, signature.signer())
}

impl Trial {
    /// The module has all that it asks for, but reads only the cases' files and starts no command.
    pub fn new(module: Module, sandbox: &Sandbox) -> Result<Self> {
        let module = for_trying(module)?;
        let program = sandbox
            .load(&sandbox::compile(&module, sandbox::CPU_SECONDS)?)?
            .program(module.linkage.clone());
        let root = tempfile::tempdir()?;
        let home = Home::new(&root.path().canonicalize()?.join("dev"))?;
        let project = home.join("app");
        std::fs::create_dir_all(project.join(".git"))?;
        let manifest = module.manifest.clone();
        Ok(Self {
            program,
            manifest,
            home,
            project,
            settings: "{}".into(),
            commands: Vec::new(),
            _root: root,
        })
    }

    /// A line that is no case sets things up for those after it.
    pub fn take(&mut self, line: &Line) -> Result<Option<Report>> {
        match line {
            Line::Case(case) => return self.run(case).map(Some),
            Line::Settings(settings) => {
                self.settings = Value::Object(Map::clone(settings)).to_string()
            }
            Line::File { path, text } => {
                let (folder, rest) = path
                    .strip_prefix("~/")
                    .map_or((&*self.project, &**path), |rest| (self.home.as_str().as_ref(), rest));
                let stays = Path::new(rest)
                    .components()
                    .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
                ensure!(
                    stays && !rest.is_empty(),
                    "a file's path is in the project, or starts with `~/`"
                );
                files::write(&folder.join(rest), text.as_bytes())?;
            }
            Line::Command { name, exit_code, stdout } => {
                let outcome = Outcome {
                    exit_code: *exit_code,
                    stdout: stdout.clone(),
                    stderr: String::new(),
                };
                self.commands.push(Record {
                    name: name.clone(),
                    values: None,
                    outcome: Ok(outcome),
                });
            }
        }
        Ok(None)
    }

    /// Users can tune only the rules that a manifest declares, if it declares any.
    fn check_declared(&self, rule: &str) -> Result<()> {
        ensure!(
            self.manifest.may_have_rule(rule),
            "`{rule}` is not a rule that the policy declares; it has `{}`",
            Vec::from_iter(self.manifest.rule_ids()).join("`, `")
        );
        Ok(())
    }

    fn run(&self, case: &Case) -> Result<Report> {
        if case.expected != Expected::Pass {
            self.check_declared(&case.rule).context("expected `VERDICT RULE CALL`")?;
        }
        let needs = (self.program.check_settings(&self.settings, None).result?).map_err(|cause| {
            anyhow!(
                "the policy refuses its settings: {}. Give them in a `settings {{ … }}` line above",
                hint::with_nearest(&cause)
            )
        })?;
        let call = self.describe(case)?;
        let patterns = rule_files_in(&self.manifest.capabilities);
        let rule_files = Vec::from_iter(patterns.iter().flat_map(|pattern| {
            [self.home.as_str().as_ref(), &*self.project]
                .map(|base| pattern.read(base, |_| true))
                .concat()
        }));
        if !Route::new(self.manifest.wants.clone(), needs.as_ref())?.wants(&call.event) {
            let names_rule = |id| case.call.starts_with(&format!("{id} "));
            ensure!(
                case.expected != Expected::Pass || !self.manifest.rule_ids().any(names_rule),
                "`pass` takes no rule"
            );
            return Ok(Report { ok: case.expected == Expected::Pass, ..Report::default() });
        }
        let access = Access {
            readable: Readable {
                globs: globs_in(&self.manifest.capabilities),
                fence: Some(self.home.as_str().into()),
            },
            state: Store::new(self.manifest.name.clone(), true),
            commands: Runner { records: self.commands.clone(), ..Runner::default() },
            rule_files,
            ..Access::default()
        };
        let Run { result, fuel, lines, access } =
            self.program.evaluate(&self.settings, access, &call.event, &call.payload);
        let report = Report { fuel: Some(fuel), debug: lines, ..Report::default() };
        let answers = match result {
            Ok(answer) => access.state.commit().map(|()| spelt(answer))?,
            Err(fault) => return Ok(Report { fault: Some(fault.to_string()), ..report }),
        };
        if let Err(fault) = answers.iter().try_for_each(|(_, rule, _)| self.check_declared(rule)) {
            return Ok(Report { fault: Some(fault.to_string()), ..report });
        }
        let strictest = [Expected::Deny, Expected::Ask, Expected::Warn]
            .into_iter()
            .find(|severity| answers.iter().any(|(kind, ..)| kind == severity));
        let is_given =
            answers.iter().any(|(kind, rule, _)| (kind, rule) == (&case.expected, &case.rule));
        let ok = match case.expected {
            Expected::Pass => answers.is_empty(),
            Expected::Warn | Expected::Ask | Expected::Deny => {
                is_given && strictest == Some(case.expected)
            }
            _ => is_given,
        };
        let answers =
            answers.iter().map(|(kind, rule, text)| format!("{kind} {rule}: {text}")).collect();
        Ok(Report { ok, answers, ..report })
    }

    fn describe(&self, case: &Case) -> Result<Description> {
        let (mut event, project) = (case.event()?, self.project.to_string_lossy());
        event["cwd"] = (*project).into();
        for key in ["transcript_path", "agent_transcript_path"] {
            event[key] = self.home.join("transcript.jsonl").to_string_lossy().into();
        }
        let (_, call) = agent::decode(event.to_string().into(), Hint::default())?;
        let (call, disk) = (Call { start: project.into(), ..call }, Disk::default());
        let places = locate(&self.home, &call, &disk, Instant::now());
        Ok(Description::new(call, places, &disk))
    }
}

/// Each finding and effect as its kind, its rule and its text.
fn spelt(Answer { findings, effects }: Answer) -> Vec<(Expected, String, String)> {
    let findings = findings.into_iter().map(|finding| {
        let severity = match finding.severity {
            Severity::Warn => Expected::Warn,
            Severity::Ask => Expected::Ask,
            Severity::Deny => Expected::Deny,
        };
        (severity, finding.rule, finding.reason)
    });
    let effects = effects.into_iter().map(|effect| match effect.what {
        What::Approve(reason) => (Expected::Allow, effect.rule, reason),
        What::Context(text) => (Expected::Context, effect.rule, text),
        What::KeepWorking(reason) => (Expected::Hold, effect.rule, reason),
        What::Input(field, value) => (Expected::Rewrite, effect.rule, format!("{field} = {value}")),
        What::Output(range, text) => {
            (Expected::Rewrite, effect.rule, format!("{range:?} = {text:?}"))
        }
    });
    findings.chain(effects).collect()
}

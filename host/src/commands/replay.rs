//! `hookcage replay`.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::HumanCount;
use jiff::Timestamp;
use toml_edit::Value;
use walkdir::WalkDir;

use super::add::parse_setting;
use super::log::parse_time;
use super::target::project_around;
use crate::agent::Agent;
use crate::author::trial::for_trying;
use crate::home::Home;
use crate::plan::{Built, Roster, Workshop};
use crate::replay::{Count, Replay, Report};
use crate::sandbox::Sandbox;
use crate::site::Site;
use crate::supply::{Scope, Source, VerifiedModule, check_grants, check_provided, presets};
use crate::terminal::{self, say, shortened};
use crate::{machine, threads};

const MAX_THREADS: usize = 16;

/// The most characters of a call in the table.
const MAX_SHOWN: usize = 120;

/// Show what today's policies, or a candidate, would have stopped in your past Claude Code sessions
#[derive(clap::Args)]
#[command(
    after_help = "It runs nothing and changes nothing. Calls are judged against your files as they are now.\n\n\
    Example: hookcage replay --since 30d"
)]
pub struct Args {
    /// Try only this module, signed or not: a file, an address, or std:NAME
    #[arg(value_name = "MODULE")]
    candidate: Option<String>,
    /// Set one of its settings. The value is TOML, or else plain text
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting, requires = "candidate")]
    set: Vec<(String, Value)>,
    /// Grant a capability that it asks for. A standard policy needs none
    #[arg(long, value_name = "CAP", requires = "candidate")]
    grant: Vec<String>,
    /// A transcript, or a folder of them [default: ~/.claude/projects]
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// From this time on, as `7d` or `2027-01-31`
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// In the project around this folder, or else the one that you are in
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// How many calls to show for each rule
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 3)]
    examples: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, home: &Home) -> Result<()> {
    let transcripts = transcripts(&args, home)?;
    let within = args.project.as_ref().map(|folder| project_around(folder, home)).transpose()?;
    let threads = threads::pool(MAX_THREADS)?;
    threads.broadcast(|_| machine::take_as_still());
    let sandbox = Sandbox::pooled(threads.current_num_threads() as u32)?;
    let try_out = |source: &String| {
        candidate(source, &args, home, &sandbox).with_context(|| format!("cannot try {source}"))
    };
    let candidate = args.candidate.as_ref().map(try_out).transpose()?;
    let roster = &Roster::new(sandbox, candidate);

    // A broken policy would count as a refusal of every call.
    let mut uncertain = Vec::new();
    for site in Site::all(home, None) {
        for (_, step) in &terminal::spinning("Loading the policies", |_| roster.built(&site))?.steps
        {
            let label = site.tier.label(&step.name);
            let program = step
                .program
                .as_ref()
                .map_err(|cause| anyhow!("the policy `{label}` is broken: {cause}"))?;
            uncertain.extend(program.has_history().then_some(label));
        }
    }
    let replay = Replay {
        home,
        roster,
        since: args.since,
        within: within.as_ref().map(AsRef::as_ref),
        most_examples: args.examples,
    };
    let total = transcripts.iter().map(|(_, size)| size).sum();
    let report = threads.install(|| {
        terminal::counting("Replaying", total, |advance| {
            let mut run = replay.begin();
            transcripts.iter().try_for_each(|(path, _)| run.read(path, advance))?;
            run.finish()
        })
    })?;
    if args.json { terminal::json(&report) } else { print(&report, &uncertain) }
}

/// Each with its size.
fn transcripts(args: &Args, home: &Home) -> Result<Vec<(PathBuf, u64)>> {
    let top = args.from.clone().unwrap_or_else(|| Agent::Claude.folder(home).join("projects"));
    let mut found = Vec::new();
    for entry in WalkDir::new(&top).sort_by_file_name().into_iter().filter(|_| top.exists()) {
        let path = entry?.into_path();
        if path.is_file() && (path == top || path.extension().is_some_and(|end| end == "jsonl")) {
            let size = path.metadata()?.len();
            found.push((path, size));
        }
    }
    ensure!(
        !found.is_empty(),
        "there is no transcript in {}; `--from PATH` names another place",
        top.display()
    );
    Ok(found)
}

/// It has the settings of the user's policy of the same name, if there is one.
fn candidate(source: &str, args: &Args, home: &Home, sandbox: &Sandbox) -> Result<Built> {
    let module = match Source::given(source)? {
        Source::Standard(standard) => VerifiedModule::standard(standard)?,
        other => {
            let module = for_trying(other.fetch()?.module)?;
            check_provided(&module.manifest.capabilities)?;
            check_grants(&module.manifest.capabilities, &args.grant).map(|()| module)?
        }
    };
    let (site, manifest) = (Site::user(home), &module.manifest);
    let mut scope = Scope::read(&site)?;
    let is_new = !scope.config.policies.contains_key(&manifest.name);
    scope.config.set(&manifest.name, source, &manifest.capabilities, &args.set)?;
    presets::provide(&mut scope.config, &manifest.name, &manifest.capabilities, is_new)?;
    terminal::spinning("Compiling", |_| {
        Workshop::for_a_look(&site, sandbox)?.try_out(&scope, &manifest.name, &module)
    })
}

fn print(report: &Report, uncertain: &[String]) -> Result<()> {
    let Report { transcripts, calls, denied, asked, warned, damaged, misencoded, rules } = report;
    let number = |count: &usize| HumanCount(*count as u64).to_string();
    let mut rules = Vec::from_iter(rules);
    rules.sort_by_key(|(_, count)| Reverse((count.denied + count.asked, count.warned)));
    let mut rows = vec![["RULE", "DENY", "ASK", "WARN", "LATEST CALLS"].map(String::from)];
    for (id, Count { denied, asked, warned, examples }) in rules {
        let mut calls = examples.iter().map(|example| {
            let project = example.project.as_ref().and_then(|root| root.rsplit('/').next());
            let day = example.time.parse().map(terminal::local).unwrap_or_default();
            format!(
                "{day:.10}  {}: {}",
                project.unwrap_or("-"),
                shortened(&example.call, MAX_SHOWN)
            )
        });
        rows.push([
            id.clone(),
            number(denied),
            number(asked),
            number(warned),
            calls.next().unwrap_or_default(),
        ]);
        rows.extend(
            calls.map(|call| [String::new(), String::new(), String::new(), String::new(), call]),
        );
    }
    if rows.len() > 1 {
        terminal::table(&rows)?;
    }
    let [transcripts, calls, denied, asked, warned] =
        [transcripts, calls, denied, asked, warned].map(number);
    say(format!(
        "Transcripts: {transcripts}. Calls: {calls}. Denied: {denied}. Asked: {asked}. Warned: {warned}."
    ))?;
    if *damaged > 0 {
        say(format!("Left out, since they cannot be read: {}.", number(damaged)))?;
    }
    for path in misencoded {
        say(format!("{path} is not UTF-8 text, so calls in it may be left out."))?;
    }
    if !uncertain.is_empty() {
        say(format!(
            "These had no state, transcript or commands, so may differ in a session: {}.",
            uncertain.join(", ")
        ))?;
    }
    Ok(())
}

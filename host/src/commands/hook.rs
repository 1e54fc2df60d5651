//! `hookcage hook`: what the agent runs on every event.

mod recourse;

use std::ffi::OsString;
use std::io::{self, Read};
use std::mem;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Parser, ValueEnum};
use hookcage_contract::EventKind;
use recourse::Plea;

use crate::agent::{self, Agent, Caller, Hint, Reply, claude};
use crate::audit::{self, Entry};
use crate::call::MAX_EVENT;
use crate::home::Home;
use crate::judge::{Judgement, Mode, Standing, judge};
use crate::output::WITHHELD;
use crate::threads::is_address_space_limited;
use crate::verdict::Verdict;
use crate::waiver::Claim;
use crate::{advice, failsafe, files, plan};

/// What the audit log says of a call that the failsafe has answered.
const CUT_SHORT: &str = "it crashed or passed its deadline.";

/// The size of event from which huge pages are quicker.
const LARGE_EVENT: usize = 64 << 10;

/// Judge the event on standard input, and reply as the agent expects
#[derive(Debug, Parser, PartialEq)]
#[command(
    bin_name = "hookcage hook",
    after_help = r#"Example: echo '{"tool_input":{"file_path":".env"}}' | hookcage hook"#
)]
pub struct Args {
    /// The agent that is calling [default: told from the payload]
    #[arg(long, value_enum)]
    agent: Option<Agent>,
    /// The agent's name for the event, in case the payload cannot be read
    #[arg(long, value_name = "EVENT")]
    on: Option<String>,
    /// The user's home directory, in place of $HOME
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Marks a registered entry, and makes it unique
    #[arg(long)]
    id: Option<String>,
    /// Give up, and refuse the tool, after this long
    #[arg(long, value_name = "SECONDS", default_value_t = agent::DEADLINE, value_parser = clap::value_parser!(u32).range(1..))]
    deadline: u32,
}

/// Parses the arguments from `hook` onwards, and runs it.
pub fn main(words: Vec<OsString>) -> ! {
    match Args::as_registered(&words).map_or_else(|| Args::try_parse_from(&words), Ok) {
        Ok(args) => run(args),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(usage) => {
            let value = |flag| {
                let words =
                    words.iter().filter_map(|word| word.to_str()).flat_map(|word| word.split('='));
                words.skip_while(move |word| *word != flag).nth(1)
            };
            let agent = value("--agent").and_then(|name| Agent::from_str(name, true).ok());
            let caller = Caller::expected(Hint { agent, on: value("--on"), is_registered: false });
            let usage = usage.to_string();
            let cause = usage.lines().next().unwrap_or_default().trim_start_matches("error: ");
            let cause =
                format!("{cause}. The user can repair the hook's entry with `hookcage init`.");
            failsafe::send(&Fallback::blind(caller).reply(&cause))
        }
    }
}

impl Args {
    /// The form that `init` registers. Setting clap up would add a thirtieth to every call.
    fn as_registered(words: &[OsString]) -> Option<Self> {
        let words = words.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()?;
        let (agent, on, home, id) = match words[1..] {
            ["--agent", agent, "--on", on, "--home", home, "--id", id] => {
                (agent, on, Some(home), id)
            }
            ["--agent", agent, "--on", on, "--id", id] => (agent, on, None, id),
            _ => return None,
        };
        let is_plain = |word: &str| !word.is_empty() && !word.starts_with('-');
        [on, id].into_iter().chain(home).all(is_plain).then_some(Self {
            agent: Some(Agent::from_str(agent, false).ok()?),
            on: Some(on.into()),
            home: home.map(PathBuf::from),
            id: Some(id.into()),
            deadline: agent::DEADLINE,
        })
    }

    fn hint(&self) -> Hint<'_> {
        Hint { agent: self.agent, on: self.on.as_deref(), is_registered: self.id.is_some() }
    }
}

pub fn run(args: Args) -> ! {
    let caller = Caller::expected(args.hint());
    let fallback = Fallback::blind(caller);
    fallback.clone().prepare(args.deadline);
    failsafe::arm(args.deadline);
    let entry = Entry::new(Some(caller.agent.name()), caller.moment.name);
    let mut hook = Hook { args, fallback, entry, home: None, probe: None };
    let Judgement { mut verdict, log, .. } =
        hook.decide().unwrap_or_else(|error| hook.fallback.verdict(&format!("{error:#}.")).into());
    let caller = hook.fallback.caller;
    if let Some(mark) = &hook.probe {
        failsafe::send(&caller.answer_probe(mark, verdict));
    }
    hook.entry.note_verdict(&verdict);
    let given = || hook.args.home.as_deref().map_or_else(Home::from_env, Home::new).ok();
    // Once the event is read, a home that is not known is one that must not be believed.
    if let Some(home) = hook.home.or_else(|| hook.entry.project.is_none().then(given)?) {
        let log = log.unwrap_or_else(|| plan::last_log_settings(&home));
        let written = audit::append(&home, &log, &hook.entry);
        recourse::offer(&mut verdict, caller, &hook.entry, written.is_ok() && log.is_enabled());
        verdict.notices.extend(written.err().map(|error| format!("hookcage {error:#}.")));
    }
    failsafe::send(&caller.encode(&verdict))
}

/// One call. Each part is filled in as soon as it is known, for the case that what follows fails.
struct Hook {
    args: Args,
    fallback: Fallback,
    entry: Entry,
    home: Option<Home>,
    probe: Option<String>,
}

impl Hook {
    fn decide(&mut self) -> Result<Judgement> {
        let Self { args, fallback, entry, .. } = self;
        let (caller, call) = read_event()
            .and_then(|bytes| agent::decode(bytes, args.hint()))
            .map_err(|error| match error.is::<files::PastLimit>() {
                true => anyhow!("{error:#}. Do it in smaller parts"),
                false => {
                    anyhow!("bad event: {error:#}. Send one whole JSON event on standard input")
                }
            })?;
        let known = Fallback { caller, output: call.withheld() };
        if known != *fallback {
            *fallback = known.clone();
            known.prepare(args.deadline);
        }
        (entry.agent, entry.event) = (Some(caller.agent.name().into()), caller.moment.name.into());
        entry.note_call(&call);
        self.probe = call.marks.probe.clone();
        let home = args.home.as_deref().map_or_else(|| claude::home(&call.start), Home::new)?;
        let home = self.home.insert(home);
        if self.probe.is_some() {
            return judge(home, caller, call, Mode::Dry);
        }
        if caller.is_echo(args.hint(), home) {
            failsafe::send(&Reply::default());
        }
        let prepare_line = |verdict: Verdict| {
            let mut entry = entry.clone();
            entry.note_verdict(&verdict);
            failsafe::prepare_line(&audit::current(home), entry.line());
        };
        prepare_line(fallback.verdict(CUT_SHORT));
        #[cfg(debug_assertions)]
        fail_on_request();
        let stand = |standing: Standing| {
            prepare_line(standing.after(CUT_SHORT));
            failsafe::prepare(args.deadline, move |cause| caller.encode(&standing.after(cause)));
        };
        let claim = Claim {
            caller: (caller.agent.name().into(), call.session.clone()),
            entry: (args.id.clone(), caller.moment.name.into()),
            call: call.marks.call_id.clone(),
            server: entry.server.clone(),
            parent: call.marks.parent_id.clone(),
        };
        let plea = Plea { claim, is_preview: call.is_preview };
        let mut judgement = judge(home, caller, call, Mode::Live(&stand))?;
        if let Some(digest) = &judgement.digest {
            plea.enter(home, digest, caller.can_ask(), &mut judgement.verdict, entry);
        }
        entry.note_judgement(&judgement.verdict, &judgement.actions, judgement.project.as_deref());
        entry.policies = mem::take(&mut judgement.ran);
        Ok(judgement)
    }
}

fn read_event() -> Result<Vec<u8>> {
    let start = files::read_at_most(io::stdin().take(LARGE_EVENT as u64), MAX_EVENT)?;
    if start.len() < LARGE_EVENT {
        return Ok(start);
    }
    if !is_address_space_limited() {
        advice::expect_megabytes();
    }
    let mut whole = files::read_at_most(start.chain(io::stdin()), MAX_EVENT)?;
    whole.shrink_to_fit();
    Ok(whole)
}

/// What the reply to a failure of the host is made from.
#[derive(Clone, PartialEq)]
struct Fallback {
    caller: Caller,
    /// What takes the place of the tool's output, which may not have been redacted.
    output: Option<serde_json::Value>,
}

impl Fallback {
    /// For an event that has not been read, so that the shape of a tool's output is not known.
    fn blind(caller: Caller) -> Self {
        Self {
            caller,
            output: (caller.moment.kind == EventKind::PostTool).then(|| WITHHELD.into()),
        }
    }

    fn verdict(&self, cause: &str) -> Verdict {
        Verdict {
            output: self.output.clone(),
            ..Verdict::host_failure(self.caller.moment.kind, cause)
        }
    }

    fn reply(&self, cause: &str) -> Reply {
        self.caller.encode(&self.verdict(cause))
    }

    fn prepare(self, deadline: u32) {
        failsafe::prepare(deadline, move |cause| self.reply(cause));
    }
}

/// Lets the tests see what a bug would do. An optimised build has no such switch.
#[cfg(debug_assertions)]
fn fail_on_request() {
    fn overflow(depth: usize) -> usize {
        if std::hint::black_box(true) { overflow(depth + 1) + 1 } else { depth }
    }
    match std::env::var("HOOKCAGE_TEST_FAULT").as_deref() {
        Ok("panic") => panic!("a test asked for it"),
        Ok("overflow") => drop(overflow(0)),
        _ => {}
    }
}

#[test]
fn the_registered_form_is_read_as_clap_reads_it() {
    for (agent, home) in [(Agent::Codex, Some("/a")), (Agent::Claude, None)] {
        let words = agent::arguments(agent, "Stop", home, "x");
        let sound = Vec::from_iter(words.into_iter().map(OsString::from));
        assert_eq!(Args::as_registered(&sound), Some(Args::parse_from(&sound)));
        for at in 1..sound.len() {
            for word in ["", "-", "--help", "--on", "gemini", "Codex", "a=b"] {
                let mut words = sound.clone();
                words[at] = word.into();
                let quick = Args::as_registered(&words);
                assert!(quick.is_none() || quick == Args::try_parse_from(&words).ok(), "{words:?}");
            }
        }
    }
}

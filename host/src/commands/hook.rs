//! `hookcage hook`: what the agent runs on every event.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Parser;

use crate::agent::claude::{self, Moment};
use crate::agent::{Agent, Reply};
use crate::audit::{self, Entry};
use crate::call::MAX_EVENT;
use crate::home::Home;
use crate::judge::{Judgement, Mode, Standing, judge};
use crate::verdict::Verdict;
use crate::{failsafe, files, plan};

/// What the audit log says of a call that the failsafe has answered.
const CUT_SHORT: &str = "it crashed or passed its deadline.";

/// Judge the event on standard input, and reply as the agent expects
#[derive(Parser)]
#[command(
    bin_name = "hookcage hook",
    after_help = r#"Example: echo '{"tool_input":{"file_path":".env"}}' | hookcage hook"#
)]
pub struct Args {
    /// The agent that is calling
    #[arg(long, value_enum, default_value_t)]
    agent: Agent,
    /// The agent's name for the event, in case the payload cannot be read
    #[arg(long, value_name = "EVENT")]
    on: Option<String>,
    /// The user's home directory, in place of $HOME
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Makes a registered entry unique; otherwise ignored
    #[arg(long)]
    id: Option<String>,
    /// Give up, and refuse the tool, after this long
    #[arg(long, value_name = "SECONDS", default_value_t = claude::DEADLINE, value_parser = clap::value_parser!(u32).range(1..))]
    deadline: u32,
}

/// Parses the arguments from `hook` onwards, and runs it.
pub fn main(words: Vec<OsString>) -> ! {
    match Args::try_parse_from(&words) {
        Ok(args) => run(args),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(usage) => {
            let on = words.iter().filter_map(|word| word.to_str()).flat_map(|word| word.split('='));
            let moment = Moment::identify(None, on.skip_while(|word| *word != "--on").nth(1));
            let usage = usage.to_string();
            let cause = usage.lines().next().unwrap_or_default().trim_start_matches("error: ");
            let cause =
                format!("{cause}. The user can repair the hook's entry with `hookcage init`.");
            failsafe::send(&Fallback { moment, output: None }.reply(&cause))
        }
    }
}

pub fn run(args: Args) -> ! {
    let Agent::Claude = args.agent;
    let fallback = Fallback { moment: Moment::identify(None, args.on.as_deref()), output: None };
    fallback.clone().prepare(args.deadline);
    failsafe::arm(args.deadline);
    let entry = Entry::new(Some("claude"), fallback.moment.name);
    let mut hook = Hook { args, fallback, entry, home: None };
    let Judgement { mut verdict, log, .. } =
        hook.decide().unwrap_or_else(|error| hook.fallback.verdict(&format!("{error:#}.")).into());
    hook.entry.note_verdict(&verdict);
    let cautious = |home: &Home| plan::last_log_settings(home).unwrap_or_default().keeping_all();
    let given = || hook.args.home.as_deref().map_or_else(Home::from_env, Home::new).ok();
    // Once the event is read, a home that is not known is one that must not be believed.
    if let Some(home) = hook.home.or_else(|| hook.entry.project.is_none().then(given)?)
        && let Err(error) =
            audit::append(&home, &log.unwrap_or_else(|| cautious(&home)), &hook.entry)
    {
        verdict.notices.push(format!("hookcage {error:#}."));
    }
    failsafe::send(&claude::encode(hook.fallback.moment, &verdict))
}

/// One call. Each part is filled in as soon as it is known, for the case that what follows fails.
struct Hook {
    args: Args,
    fallback: Fallback,
    entry: Entry,
    home: Option<Home>,
}

impl Hook {
    fn decide(&mut self) -> Result<Judgement> {
        let Self { args, fallback, entry, .. } = self;
        let (moment, call) = files::read_at_most(io::stdin(), MAX_EVENT)
            .and_then(|bytes| claude::decode(bytes, args.on.as_deref()))
            .map_err(|error| {
                anyhow!("bad event: {error:#}. Send one whole JSON event on standard input")
            })?;
        let known = Fallback { moment, output: call.withheld() };
        if known != *fallback {
            *fallback = known.clone();
            known.prepare(args.deadline);
        }
        entry.note_call(&call);
        let home = args.home.as_deref().map_or_else(|| claude::home(&call.start), Home::new)?;
        let home = self.home.insert(home);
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
            failsafe::prepare(args.deadline, move |cause| {
                claude::encode(moment, &standing.after(cause))
            });
        };
        judge(home, call, Mode::Live(&stand)).inspect(|judgement| entry.note_judgement(judgement))
    }
}

/// What the reply to a failure of the host is made from.
#[derive(Clone, PartialEq)]
struct Fallback {
    moment: Moment,
    /// What takes the place of the tool's output, which may not have been redacted.
    output: Option<serde_json::Value>,
}

impl Fallback {
    fn verdict(&self, cause: &str) -> Verdict {
        Verdict { output: self.output.clone(), ..Verdict::host_failure(self.moment.kind, cause) }
    }

    fn reply(&self, cause: &str) -> Reply {
        claude::encode(self.moment, &self.verdict(cause))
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

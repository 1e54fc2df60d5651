//! Starts a named command, with no shell and under limits on its time and output.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use hookcage_actions::PROJECT_VARIABLE;
use hookcage_contract::Outcome;
use serde::{Deserialize, Serialize};
use subprocess::{Exec, ExecExt, JobExt, Redirection};

use super::{Definition, Occasion, Values};
use crate::audit::{self, Entry};
use crate::binary;
use crate::home::Home;
use crate::state::Session;

/// The hidden subcommand that looks after a detached command.
pub const DETACHED_COMMAND: &str = "__run";

/// The most bytes of standard output and standard error, together.
const MAX_OUTPUT: usize = 1 << 20;

const USED_UP: &str = "the time for this call's commands is used up";

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// One process.
#[derive(Deserialize, Serialize)]
pub struct Launch {
    program: PathBuf,
    args: Vec<String>,
    folder: PathBuf,
    environment: BTreeMap<String, String>,
    timeout: Duration,
}

/// A command, after those that give its secrets.
#[derive(Deserialize, Serialize)]
pub struct Job {
    pub main: Launch,
    pub secrets: Vec<(String, Launch)>,
    pub input: String,
}

/// A job that nobody waits for, so that only the audit log can tell of its failure.
#[derive(Deserialize, Serialize)]
struct Detached {
    job: Job,
    name: String,
    home: PathBuf,
    project: Option<String>,
    session: Option<String>,
    log: audit::Settings,
}

impl Launch {
    /// Nothing comes from the hook's own environment, which holds the agent's key and which a
    /// project can set.
    pub fn new(
        definition: &Definition,
        values: &Values,
        folder: PathBuf,
        Session { home, project, .. }: &Session,
    ) -> Result<Self> {
        let program = folder.join(definition.program());
        // A script's interpreter often lies beside it.
        let beside = program.parent().unwrap_or(&folder).display();
        let runtime = format!("/run/user/{}", rustix::process::getuid().as_raw());
        let usual = [
            ("HOME", Some(home.as_str().into())),
            ("PATH", Some(format!("{beside}:{SYSTEM_PATH}"))),
            ("LANG", Some("C.UTF-8".into())),
            ("XDG_RUNTIME_DIR", std::path::Path::new(&runtime).is_dir().then_some(runtime)),
            // Hook scripts that are written for the agent look for it.
            (PROJECT_VARIABLE, project.clone().filter(|_| definition.event_on_stdin)),
        ];
        let usual = usual.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
        Ok(Self {
            args: definition.fill(values)?,
            environment: usual.chain(definition.env.clone()).collect(),
            timeout: Duration::from_secs(definition.timeout),
            program,
            folder,
        })
    }

    fn run(self, input: String, until: Option<Instant>) -> Result<Outcome> {
        let own_end = Instant::now() + self.timeout;
        let end = until.map_or(own_end, |until| until.min(own_end));
        let left = || end.saturating_duration_since(Instant::now());
        ensure!(!left().is_zero(), USED_UP);
        // The command need not read it all, so nothing waits for this.
        let (stdin, mut feed) = io::pipe()?;
        std::thread::Builder::new().spawn(move || feed.write_all(input.as_bytes()))?;
        let mut job = Exec::cmd(&self.program)
            .args(&self.args)
            .cwd(&self.folder)
            .env_clear()
            .env_extend(self.environment)
            .stdin(File::from(OwnedFd::from(stdin)))
            .stdout(Redirection::Pipe)
            .stderr(Redirection::Pipe)
            .setpgid()
            .start()
            .with_context(|| format!("cannot start {}", self.program.display()))?;
        let mut finish = || {
            let read = job.communicate()?.limit_time(left()).limit_size(MAX_OUTPUT + 1).read();
            let late = || match end == own_end {
                true => format!("it was stopped after {} s", self.timeout.as_secs()),
                false => USED_UP.into(),
            };
            let (stdout, stderr) = match read {
                Err(error) if error.kind() == ErrorKind::TimedOut => bail!(late()),
                other => other?,
            };
            let size = stdout.len() + stderr.len();
            ensure!(size <= MAX_OUTPUT, "it printed more than {} MiB", MAX_OUTPUT >> 20);
            let status = job.wait_timeout(left())?.with_context(late)?;
            let code = status.code().with_context(|| format!("it ended with {status}"))?;
            let [stdout, stderr] =
                [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
            Ok(Outcome { exit_code: code as i32, stdout, stderr })
        };
        finish().inspect_err(|_| drop(job.send_signal_group(libc::SIGKILL)))
    }
}

impl Job {
    /// A secret is taken out of the outcome, in case the command repeats it.
    pub fn run(mut self, until: Option<Instant>) -> Result<Outcome> {
        let mut secrets = Vec::new();
        for (variable, source) in self.secrets {
            let failed = || format!("the command that gives {variable} failed");
            let Outcome { exit_code, stdout, .. } =
                source.run(String::new(), until).with_context(failed)?;
            let secret = stdout.trim();
            ensure!(exit_code == 0 && !secret.is_empty(), failed());
            secrets.extend(secret.lines().filter(|line| !line.is_empty()).map(String::from));
            self.main.environment.insert(variable, secret.into());
        }
        let Outcome { exit_code, stdout, stderr } = self.main.run(self.input, until)?;
        let [stdout, stderr] = [stdout, stderr].map(|text| without(&text, &secrets));
        Ok(Outcome { exit_code, stdout, stderr })
    }

    /// Hands it to a process of its own, which outlives the hook and still keeps the limits.
    pub fn detach(self, name: &str, occasion: &Occasion) -> Result<Outcome> {
        let mut keeper = binary::command(DETACHED_COMMAND)?
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let Session { home, project, id: session } = occasion.session.clone();
        let (name, home, log) = (name.into(), home.as_str().into(), *occasion.log);
        let job = serde_json::to_vec(&Detached { job: self, name, home, project, session, log })?;
        keeper.stdin.take().context("it has no input")?.write_all(&job)?;
        Ok(Outcome { exit_code: 0, stdout: String::new(), stderr: String::new() })
    }
}

/// All are found before any is taken out, since one may be a part of another.
fn without(text: &str, secrets: &[String]) -> String {
    let mut found = Vec::from_iter(secrets.iter().flat_map(|secret| text.match_indices(secret)));
    found.sort_unstable();
    let marks = found.into_iter().map(|(start, secret)| (start..start + secret.len(), "[secret]"));
    hookcage_credentials::marked(text, marks)
}

/// The side of the process that [`Job::detach`] starts.
pub fn run_from_stdin() -> Result<()> {
    let Detached { job, name, home, project, session, log } =
        serde_json::from_reader(io::stdin().lock())?;
    let cause = match job.run(None) {
        Ok(Outcome { exit_code: 0, .. }) => return Ok(()),
        Ok(Outcome { exit_code, stderr, .. }) => format!("exit {exit_code}: {}", stderr.trim()),
        Err(error) => format!("{error:#}"),
    };
    let entry = Entry { project, session, ..Entry::of_failed_command(&name, &cause) };
    audit::append(&Home::new(&home)?, &log, &entry)
}

#[test]
fn a_secret_inside_another_does_not_uncover_it() {
    let secrets = ["app", "db://app:words@db", "db/main"].map(String::from);
    assert_eq!(without("app at db://app:words@db/main.", &secrets), "[secret] at [secret].");
}

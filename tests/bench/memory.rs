//! Measures a process's peak resident memory.
//!
//! A child's peak starts at that of its parent, which here holds all the inputs. So a fresh copy
//! of this program starts the process. The peak of `true` shows how little that can measure.

use std::mem::MaybeUninit;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::timing::{Job, Process, median};

/// As the first argument, it makes this program call [`launch`].
pub const LAUNCH: &str = "--launch";

const RSS_UNIT_BYTES: f64 = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };

/// The median peak of so many runs, in millions of bytes.
pub fn peak(runs: usize, job: &Job) -> Result<f64> {
    let once = |run| {
        let Process { command, input, exit } = job(run)?;
        let mut launcher = Command::new(std::env::current_exe()?);
        launcher.arg(LAUNCH).arg(command.get_program()).args(command.get_args()).env_clear();
        launcher.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        launcher.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        let mut process = Process { input, exit, ..Process::new(launcher) };
        process.command.stdout(Stdio::piped());
        Ok(String::from_utf8(process.run()?.stdout)?.trim().parse()?)
    };
    (0..runs).map(once).collect::<Result<_>>().map(median)
}

/// Runs a command, prints its peak, and exits as it did.
#[expect(unsafe_code, reason = "the standard library has no safe fork and no getrusage")]
pub fn launch(command: &[String]) -> Result<()> {
    let (program, args) = command.split_first().context("give a command")?;
    let mut command = Command::new(program);
    // A hook makes it fork, so that the child does not count this program's code as its own.
    // SAFETY: the hook does nothing.
    unsafe { command.pre_exec(|| Ok(())) };
    let status = command.args(args).stdout(Stdio::null()).status()?;
    let mut usage = MaybeUninit::<libc::rusage>::uninit();
    // SAFETY: the pointer is to room for one `rusage`.
    ensure!(unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr()) } == 0);
    // SAFETY: the call succeeded, so it has filled that room.
    let usage = unsafe { usage.assume_init() };
    println!("{}", usage.ru_maxrss as f64 * RSS_UNIT_BYTES / 1e6);
    std::process::exit(status.code().context("a signal ended it")?)
}

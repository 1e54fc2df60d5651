//! The one way in which processes are timed.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

const TRUE: &str = if cfg!(target_os = "macos") { "/usr/bin/true" } else { "/bin/true" };

/// Prepares the run of this number. Only the process that it returns is timed.
pub type Job<'a> = Box<dyn Fn(usize) -> Result<Process> + 'a>;

/// A process that is ready to start.
pub struct Process {
    pub command: Command,
    /// It comes through a pipe, as an agent's does.
    pub input: String,
    /// The exit code without which its time would mean nothing.
    pub exit: i32,
}

impl Process {
    pub fn new(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        Self { command, input: String::new(), exit: 0 }
    }

    pub fn exiting(self, exit: i32) -> Self {
        Self { exit, ..self }
    }

    /// Runs it, whatever its exit code.
    pub fn output(&mut self) -> Result<Output> {
        let mut child = self.command.spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            // It may rightly exit before it has read everything.
            let _ = stdin.write_all(self.input.as_bytes());
        }
        Ok(child.wait_with_output()?)
    }

    pub fn run(&mut self) -> Result<Output> {
        let output = self.output()?;
        let Output { status, stderr, .. } = &output;
        ensure!(
            status.code() == Some(self.exit),
            "{:?} ended with {status}: {}",
            self.command,
            String::from_utf8_lossy(stderr)
        );
        Ok(output)
    }
}

/// The least that a process can cost.
pub fn floor() -> Job<'static> {
    Box::new(|_| {
        let mut command = Command::new(TRUE);
        command.env_clear();
        Ok(Process::new(command))
    })
}

/// The median milliseconds of each job. All their runs are shuffled together, so that a change in
/// the machine's speed falls on each alike.
pub fn medians(runs: usize, jobs: &[Job]) -> Result<Vec<f64>> {
    let mut order = Vec::from_iter(0..jobs.len()).repeat(runs);
    order.shuffle(&mut SmallRng::seed_from_u64(0));
    let mut times = vec![Vec::new(); jobs.len()];
    for index in order {
        let mut process = jobs[index](times[index].len())?;
        let start = Instant::now();
        process.run()?;
        times[index].push(start.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(times.into_iter().map(median).collect())
}

pub fn median(mut numbers: Vec<f64>) -> f64 {
    let middle = numbers.len() / 2;
    *numbers.select_nth_unstable_by(middle, f64::total_cmp).1
}

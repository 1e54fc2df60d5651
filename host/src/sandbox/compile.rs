//! Compiles a verified module in a child process, since a stranger's module can be built to exhaust
//! a compiler.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use anyhow::Result;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use wasmtime::Engine;

use crate::supply::VerifiedModule;
use crate::{binary, threads};

/// The hidden subcommand that the child runs.
pub const COMPILE_COMMAND: &str = "__compile";

/// The child's usual processor time. It is under the hook's deadline, so that a failure gets remembered.
pub const CPU_SECONDS: u64 = 20;

/// The child's address space.
const MEMORY: u64 = 4 << 30;

fn caps(cpu_seconds: u64) -> Vec<(Resource, u64)> {
    vec![
        (Resource::Cpu, cpu_seconds),
        (Resource::Core, 0),
        // macOS refuses a limit on address space.
        #[cfg(target_os = "linux")]
        (Resource::As, MEMORY),
    ]
}

/// Native code from [`compile`].
pub struct Compiled(Vec<u8>);

impl Compiled {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// The module's own fault, so trying again is useless.
    #[error("it does not compile: {0}")]
    Module(String),
    #[error("the compiler could not be run: {0}")]
    Machine(#[from] io::Error),
}

fn compiler() -> Result<Engine> {
    Ok(Engine::new(super::config().cranelift_nan_canonicalization(true))?)
}

/// Differs between wasmtime versions, engine settings and kinds of processor.
pub fn engine_id() -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    compiler()?.precompile_compatibility_hash().hash(&mut hasher);
    Ok(hasher.finish())
}

pub fn compile(module: &VerifiedModule, cpu_seconds: u64) -> Result<Compiled, CompileError> {
    let mut child = binary::command(COMPILE_COMMAND)?
        .arg(cpu_seconds.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    // The child reads all of its input before it writes, so the pipes cannot deadlock.
    let sent = child.stdin.take().map(|mut stdin| stdin.write_all(module.bytes()));
    let output = child.wait_with_output()?;
    sent.transpose()?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    let cause = match (output.status.code(), output.status.signal()) {
        (Some(0), _) => return Ok(Compiled(output.stdout)),
        (None, _)
            if caps(cpu_seconds)
                .iter()
                .any(|&(resource, cap)| inherited_below(resource, cap).is_some()) =>
        {
            return Err(io::Error::other("it was stopped by a `ulimit` of this process").into());
        }
        (Some(_), _) => stderr.trim().trim_start_matches("hookcage: ").into(),
        (_, Some(libc::SIGXCPU)) => format!("it needs more than {cpu_seconds} s of processor time"),
        // The second is how the main thread overflows its stack.
        (_, Some(libc::SIGABRT | libc::SIGSEGV)) => {
            format!("it crashes the compiler, or needs more than {} GiB", MEMORY >> 30)
        }
        _ => return Err(io::Error::other(output.status.to_string()).into()),
    };
    Err(CompileError::Module(cause))
}

/// The child's side: a module on standard input, its code on standard output.
pub fn compile_from_stdin(cpu_seconds: u64) -> Result<()> {
    // Both depend on the limits that are inherited. The threads share the caps.
    let (compiler, threads) = (compiler()?, threads::pool(threads::FEW)?);
    for (resource, cap) in caps(cpu_seconds) {
        let current = Some(inherited_below(resource, cap).unwrap_or(cap));
        setrlimit(resource, Rlimit { current, ..getrlimit(resource) })?;
    }
    let mut module = Vec::new();
    io::stdin().read_to_end(&mut module)?;
    let code = threads.install(|| compiler.precompile_component(&module))?;
    let mut stdout = io::stdout();
    stdout.write_all(&code)?;
    Ok(stdout.flush()?)
}

/// This process's own limit, if it is tighter than `cap`.
fn inherited_below(resource: Resource, cap: u64) -> Option<u64> {
    getrlimit(resource).current.filter(|current| *current < cap)
}

//! The adapters. Each decodes an agent's events, encodes its replies, and registers the hook.

pub mod claude;
mod mcp;

/// The agents that hookcage can guard.
#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Agent {
    /// Claude Code
    #[default]
    Claude,
}

/// All that the hook process says.
#[derive(Debug, Default)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: i32,
}

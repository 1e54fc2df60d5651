//! `hookcage pause`.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::{Span, SpanRelativeTo};

use super::presence;
use crate::home::Home;
use crate::site::Site;
use crate::terminal;
use crate::waiver::{LONGEST_PAUSE, Waivers};

/// Suspend your policies and every project's for a while
#[derive(clap::Args)]
#[command(
    after_help = "It asks on the terminal, and ends by itself. The system scope and the audit log stay on.\n\n\
    Example: hookcage pause 10m"
)]
pub struct Args {
    /// How long, as `90s`, `10m` or `1h30m`, up to a day
    #[arg(value_parser = parse_duration)]
    duration: Duration,
}

/// End a pause
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage resume")]
pub struct Resume {}

pub fn resume(home: &Home) -> Result<()> {
    if Waivers::read(home).paused_until().is_none() {
        return terminal::say("hookcage is not paused.");
    }
    Waivers::pause(home, Duration::ZERO)?;
    presence::log(home, "Resume", "the pause was ended early".into())?;
    terminal::say("The policies are on again.")
}

pub fn run(Args { duration }: Args, home: &Home) -> Result<()> {
    if duration.is_zero() {
        return resume(home);
    }
    let length = format!("{:#}", jiff::SignedDuration::try_from(duration)?);
    presence::confirm(
        &format!("Switch off your policies and every project's, in all agents, for {length}?"),
        "pause hookcage",
    )?;
    presence::log(home, "Pause", format!("for {length}"))?;
    let end = terminal::local(Waivers::pause(home, duration)?);
    let rest = if Site::system(home).exists() { " The system's policies stay on." } else { "" };
    terminal::say(format!(
        "Paused until {end}.{rest} `hookcage resume` ends it sooner. Not every agent shows a pause, but `hookcage doctor` does."
    ))
}

fn parse_duration(text: &str) -> Result<Duration> {
    let span = if ["0", "off"].contains(&text) { Some(Span::new()) } else { text.parse().ok() };
    let signed = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let duration = (signed.and_then(|signed| Duration::try_from(signed).ok()))
        .context("expected a length of time, as `90s`, `10m` or `1h30m`")?;
    ensure!(duration <= LONGEST_PAUSE, "a pause can last a day at most");
    Ok(duration)
}

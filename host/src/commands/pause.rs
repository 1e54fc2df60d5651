//! `hookcage pause`.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::{Span, SpanRelativeTo};

use crate::audit::{self, Entry};
use crate::home::Home;
use crate::site::Site;
use crate::waiver::{LONGEST_PAUSE, Waivers};
use crate::{plan, terminal};

/// Suspend your policies and every project's for a while
#[derive(clap::Args)]
#[command(
    after_help = "It asks on the terminal, and ends by itself. The system scope and the audit log stay on.\n\n\
    Example: hookcage pause 10m"
)]
pub struct Args {
    /// How long, as `90s`, `10m` or `1h30m`, up to a day. `0` ends a pause
    #[arg(value_parser = parse_duration)]
    duration: Duration,
}

pub fn run(Args { duration }: Args, home: &Home) -> Result<()> {
    let log = |event, detail| {
        audit::append(home, &plan::last_log_settings(home), &Entry::of_deed(event, detail))
    };
    if duration.is_zero() {
        if Waivers::read(home).paused_until().is_none() {
            return terminal::say("hookcage is not paused.");
        }
        Waivers::pause(home, duration)?;
        log("Resume", "the pause was ended early".into())?;
        return terminal::say("The policies are on again.");
    }
    let length = format!("{:#}", jiff::SignedDuration::try_from(duration)?);
    terminal::confirm(
        &format!("Switch off your policies and every project's, in all agents, for {length}?"),
        "only you can pause hookcage: run this in your own terminal",
    )?;
    // A pause that cannot be logged does not begin.
    log("Pause", format!("for {length}"))?;
    let end = terminal::local(Waivers::pause(home, duration)?);
    let rest = if Site::system(home).exists() { " The system's policies stay on." } else { "" };
    terminal::say(format!("Paused until {end}.{rest} `hookcage pause 0` ends it sooner."))
}

fn parse_duration(text: &str) -> Result<Duration> {
    let span = if text == "0" { Some(Span::new()) } else { text.parse().ok() };
    let signed = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let duration = (signed.and_then(|signed| Duration::try_from(signed).ok()))
        .context("expected a length of time, as `90s`, `10m` or `1h30m`")?;
    ensure!(duration <= LONGEST_PAUSE, "a pause can last a day at most");
    Ok(duration)
}

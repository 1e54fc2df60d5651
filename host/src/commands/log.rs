//! `hookcage log`.

use std::io::{self, Write};
use std::mem;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use hookcage_matching::{is_named, wildcard};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::target::project_around;
use crate::agent::Agent;
use crate::audit::{self, Entry};
use crate::home::Home;
use crate::terminal::{self, shortened};
use crate::threads;

/// The most characters of a command in the table.
const MAX_SHOWN: usize = 200;

/// Show the audit log, oldest first
#[derive(clap::Args)]
#[command(
    after_help = "A TIME is how long ago, as `30m`, `2h` or `7d`, or a local date and time, as `2027-01-31` or \
    `2027-01-31T17:05`.\n\nExample: hookcage log --since 2h --verdict deny"
)]
pub struct Args {
    /// From this time on
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<Timestamp>,
    /// In the project around this folder, or else the one that you are in
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// From this agent
    #[arg(long, value_enum)]
    agent: Option<Agent>,
    /// In the session whose id starts so
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Of this tool. `*` matches any text
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Of this MCP server. `*` matches any text
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// With one of these verdicts
    #[arg(long, value_delimiter = ',', value_parser = ["pass", "warn", "ask", "deny", "allow", "hold"])]
    verdict: Vec<String>,
    /// Only so many, the latest
    #[arg(long, short = 'n', value_name = "COUNT")]
    last: Option<usize>,
    /// Print the log's own lines of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, home: &Home) -> Result<()> {
    let project = args.project.as_ref().map(|folder| project_around(folder, home)).transpose()?;
    let query = Query { needles: args.needles(), project, zone: TimeZone::system(), args };
    let (mut matches, mut damaged, mut newer) = (0, 0, 0);
    let threads = threads::pool(threads::FEW)?;
    let mut rows_of = |block: Result<Vec<u8>>| -> Result<Vec<String>> {
        let block = block?;
        let ends = memchr::memchr_iter(b'\n', &block).chain([block.len()]);
        let lines = ends.scan(0, |start, end| Some(&block[mem::replace(start, end + 1)..end]));
        let lines = Vec::from_iter(lines).into_par_iter();
        let lines: Vec<_> = threads.install(|| lines.filter_map(|line| query.read(line)).collect());
        damaged += lines.iter().map(|line| line.damaged).sum::<usize>();
        newer += lines.iter().filter(|line| line.is_newer).count();
        Ok(lines.into_iter().filter_map(|line| line.row).collect())
    };
    let mut show = |rows: &[String]| {
        matches += rows.len();
        io::stdout().write_all(rows.concat().as_bytes())
    };
    let mut blocks = audit::blocks(audit::files(home));
    if let Some(most) = query.args.last {
        let mut latest = Vec::new();
        while latest.len() < most
            && let Some(block) = blocks.next_back()
        {
            latest.extend(rows_of(block)?.into_iter().rev().take(most - latest.len()));
        }
        latest.reverse();
        show(&latest)?;
    } else {
        for block in blocks {
            show(&rows_of(block)?)?;
        }
    }
    if damaged > 0 {
        writeln!(io::stderr(), "Left out: {damaged} damaged lines.")?;
    }
    if newer > 0 {
        writeln!(io::stderr(), "Left out: {newer} lines of a newer format; upgrade hookcage.")?;
    }
    if matches == 0 && !query.args.json && query.args.last != Some(0) {
        writeln!(io::stderr(), "No such event is in {}.", audit::current(home).display())?;
    }
    Ok(())
}

struct Query {
    args: Args,
    needles: Vec<Finder<'static>>,
    project: Option<String>,
    zone: TimeZone,
}

/// What one line of the log comes to.
struct Line {
    /// What is printed for it, with its line break.
    row: Option<String>,
    damaged: usize,
    is_newer: bool,
}

impl Query {
    /// `None` if it plainly does not match.
    fn read(&self, line: &[u8]) -> Option<Line> {
        let line = line.trim_ascii_end();
        if line.is_empty() || self.needles.iter().any(|needle| needle.find(line).is_none()) {
            return None;
        }
        let line = &String::from_utf8_lossy(line);
        let whole = audit::without_stump(line);
        let entry = Entry::of_line(whole);
        let damaged =
            usize::from(whole.len() < line.len()) + usize::from(matches!(entry, Ok(None)));
        let is_wanted = |entry: &Entry| {
            self.args.matches(entry) && (self.project.is_none() || entry.project == self.project)
        };
        let shown = |entry| if self.args.json { whole.into() } else { row(&entry, &self.zone) };
        let is_newer = entry.is_err();
        let row = entry.ok().flatten().filter(is_wanted).map(|entry| shown(entry) + "\n");
        Some(Line { row, damaged, is_newer })
    }
}

impl Args {
    /// Texts that every matching line has, which spare parsing the others.
    fn needles(&self) -> Vec<Finder<'static>> {
        let verdict = self.verdict.first().filter(|_| self.verdict.len() == 1);
        let is_plain =
            |text: &&String| text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let texts = [&self.session, &self.server].into_iter().flatten().chain(verdict);
        texts.filter(is_plain).map(|text| Finder::new(&format!("\"{text}")).into_owned()).collect()
    }

    fn matches(&self, entry: &Entry) -> bool {
        let time = || entry.time.parse::<Timestamp>().ok();
        let has =
            |wanted: &Option<String>, found: &Option<String>, test: fn(&str, &str) -> bool| {
                wanted
                    .as_ref()
                    .is_none_or(|wanted| found.as_ref().is_some_and(|found| test(wanted, found)))
            };
        self.since.is_none_or(|since| time().is_some_and(|time| time >= since))
            && self.until.is_none_or(|until| time().is_some_and(|time| time < until))
            && self.agent.is_none_or(|agent| entry.agent.as_deref() == Some(agent.name()))
            && has(&self.session, &entry.session, |start, id| id.starts_with(start))
            && has(&self.tool, &entry.tool, is_named)
            && has(&self.server, &entry.server, wildcard)
            && (self.verdict.is_empty() || self.verdict.contains(&entry.verdict))
    }
}

fn row(entry: &Entry, zone: &TimeZone) -> String {
    let Entry { id, verdict, event, rules, .. } = entry;
    let local = |time: Timestamp| zone.to_datetime(time).strftime("%F %T").to_string();
    let time = entry.time.parse().map(local).unwrap_or_default();
    let status = entry.outcome.as_ref().filter(|_| verdict == "pass").unwrap_or(verdict);
    let is_about_tool = !event.to_lowercase().contains("permission") && !event.contains("Skill");
    let subject = entry.tool.as_ref().filter(|_| is_about_tool).unwrap_or(event);
    let project = entry.project.as_ref().and_then(|root| root.rsplit('/').next()).unwrap_or("-");
    let mut what = shortened(&entry.subject(), MAX_SHOWN);
    what.extend(rules.iter().map(|id| format!(" [{id}]")));
    let agent = entry.agent.as_deref().unwrap_or("-");
    let cells =
        [(&*time, 0), (id, 0), (status, 7), (agent, 7), (project, 12), (subject, 16), (&what, 0)];
    cells.map(|(text, width)| terminal::cell(text, width)).join("  ").trim_end().into()
}

pub(super) fn parse_time(text: &str) -> Result<Timestamp> {
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let local = || text.parse::<civil::DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    (text.parse().ok().or_else(|| ago().or_else(local).map(|time| time.timestamp())))
        .ok_or_else(|| anyhow!("expected how long ago, as `2h`, or a date, as `2027-01-31`"))
}

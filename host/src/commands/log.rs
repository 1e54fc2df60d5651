//! `hookcage log`.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use hookcage_matching::{is_named, wildcard};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use super::target::project_around;
use crate::agent::Agent;
use crate::audit::{self, Entry, LINE_START};
use crate::files;
use crate::home::Home;
use crate::terminal::{self, shortened};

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
    let (zone, mut out) = (TimeZone::system(), BufWriter::new(io::stdout().lock()));
    let needles = args.needles();
    let (mut latest, mut matches, mut damaged, mut newer) = (VecDeque::new(), 0, 0, 0);
    let mut show = |entry: &Entry, line: &str| match args.json {
        true => writeln!(out, "{line}"),
        false => writeln!(out, "{}", row(entry, &zone)),
    };
    for path in audit::files(home) {
        let failed = || format!("cannot read {}", path.display());
        let Some(file) = files::open(&path).with_context(failed)? else { continue };
        for line in BufReader::with_capacity(1 << 16, file).split(b'\n') {
            let line = String::from_utf8_lossy_owned(line.with_context(failed)?);
            if !needles.iter().all(|needle| line.contains(needle)) {
                continue;
            }
            // A hook that was killed as it wrote leaves a stump before the next line.
            let whole = line.rfind(LINE_START).map_or(&*line, |start| &line[start..]);
            damaged += usize::from(whole.len() < line.len());
            let Ok(entry) = serde_json::from_str::<Entry>(whole) else {
                match files::version_of(whole.as_bytes()) {
                    Some(2..) => newer += 1,
                    _ => damaged += usize::from(!line.trim().is_empty()),
                }
                continue;
            };
            if !args.matches(&entry) || project.is_some() && entry.project != project {
                continue;
            }
            matches += 1;
            match args.last {
                None => show(&entry, whole)?,
                Some(most) => {
                    latest.push_back((entry, whole.to_owned()));
                    latest.drain(..latest.len().saturating_sub(most));
                }
            }
        }
    }
    latest.iter().try_for_each(|(entry, line)| show(entry, line))?;
    out.flush()?;
    if damaged > 0 {
        writeln!(io::stderr(), "Left out: {damaged} damaged lines.")?;
    }
    if newer > 0 {
        writeln!(io::stderr(), "Left out: {newer} lines of a newer format; upgrade hookcage.")?;
    }
    if matches == 0 && !args.json {
        writeln!(io::stderr(), "No such event is in {}.", audit::current(home).display())?;
    }
    Ok(())
}

impl Args {
    /// Texts that every matching line has, which spare parsing the others.
    fn needles(&self) -> Vec<String> {
        let verdict = self.verdict.first().filter(|_| self.verdict.len() == 1);
        let is_plain =
            |text: &&String| text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let texts = [&self.session, &self.server].into_iter().flatten().chain(verdict);
        texts.filter(is_plain).map(|text| format!("\"{text}")).collect()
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

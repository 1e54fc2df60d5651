//! `hookcage log` on a short log and on a very long one.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::inputs::{self, source};
use crate::lab::{LOG, Lab};
use crate::table;

/// Lines, and the runs on a log of that length.
const SIZES: [(usize, usize); 2] = [(1000, 15), (1_000_000, 3)];

/// So many calls of each kind are really made. The rest of the log is copies with other times and ids.
const CALLS: usize = 100;

const QUERIES: [&[&str]; 5] = [
    &["log"],
    &["log", "--json"],
    &["log", "--verdict", "deny"],
    &["log", "--since", "1h"],
    &["log", "-n", "20"],
];

pub fn report(binary: &str) -> Result<()> {
    let lab = Lab::new(binary)?;
    let lines = real_lines(&lab)?;
    for (count, runs) in SIZES {
        let mut file = BufWriter::new(File::create(lab.home.join(LOG))?);
        let first = Timestamp::now().as_second() - i64::try_from(count)?;
        for (number, rest) in (0..).zip(lines.iter().cycle().take(count)) {
            let time = Timestamp::from_second(first + number)?;
            writeln!(file, r#"{{"version":1,"time":"{time:.3}","id":"{number:012x}",{rest}"#)?;
        }
        file.into_inner()?.sync_all()?;
        let rows = QUERIES.map(|args| (format!("`{}`", args.join(" ")), lab.job(args)));
        table::compare(&format!("On {count} lines"), runs, rows.into())?;
    }
    Ok(())
}

/// What follows the id in lines that the hook has written.
fn real_lines(lab: &Lab) -> Result<Vec<String>> {
    let commands = inputs::commands("pass").zip(inputs::commands("stop"));
    for (number, (fine, accident)) in commands.take(CALLS).enumerate() {
        let command = if number % 10 == 0 { accident } else { fine };
        let output = inputs::output(&source(number, 500));
        for event in [inputs::read(number), inputs::edit(number), inputs::shell(command), output] {
            lab.hook("claude", &event)?.output()?;
        }
    }
    let rest = |line: &str| line.splitn(4, ',').nth(3).map(String::from).context("a short line");
    std::fs::read_to_string(lab.home.join(LOG))?.lines().map(rest).collect()
}

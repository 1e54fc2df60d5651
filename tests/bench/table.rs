//! Markdown tables, printed a row at a time.

use anyhow::Result;

use crate::timing::{self, Job};

/// Starts a table of figures, which are medians of so many runs.
pub fn start(runs: usize, columns: &[&str]) {
    println!("\nMedians of {runs} shuffled runs.\n");
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    let cells = String::from_iter(cells.into_iter().map(|cell| format!(" {cell} |")));
    println!("| {} |{cells}", name.replace('|', "\\|"));
}

/// With fewer decimals as it grows.
pub fn figure(number: f64) -> String {
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}")
}

/// Times the named jobs in one shuffle with `true`, and prints a row for each.
pub fn compare(subject: &str, runs: usize, mut rows: Vec<(String, Job)>) -> Result<()> {
    rows.insert(0, ("`true`".into(), timing::floor()));
    let (names, jobs): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let times = timing::medians(runs, &jobs)?;
    start(runs, &[subject, "ms", "x `true`"]);
    for (name, time) in names.iter().zip(&times) {
        row(name, [*time, time / times[0]].map(figure));
    }
    Ok(())
}

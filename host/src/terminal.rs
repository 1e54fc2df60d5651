//! Showing other people's text, and asking the user.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use hookcage_remote::Progress;
use indicatif::{HumanBytes, ProgressBar};
use serde::Serialize;

/// Whether a character could steer a terminal or reorder the text.
pub fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with each such character written as an escape.
pub fn one_line(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// The same, but line breaks stay.
pub fn lines(text: &str) -> String {
    text.lines().map(one_line).collect::<Vec<_>>().join("\n")
}

/// At most `most` characters of the text, and a mark if there were more.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// The text as one word of a command for the user to type.
pub fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into()
}

/// Prints a line on standard output. Unlike `println!`, it does not panic on a closed pipe.
pub fn say(line: impl AsRef<str>) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", one_line(line.as_ref()))?)
}

/// Prints rows with their columns aligned.
pub fn table<const N: usize>(rows: &[[String; N]]) -> Result<()> {
    let rows: Vec<_> = rows.iter().map(|row| row.each_ref().map(|cell| one_line(cell))).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    for row in &rows {
        let padded = |(cell, width): (&String, usize)| {
            cell.clone() + &" ".repeat(width - cell.chars().count())
        };
        say(row.iter().zip(widths).map(padded).collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

pub fn json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value)?)?)
}

/// Goes on only if the user agrees. `otherwise` says what to do where there is no terminal.
pub fn confirm(question: &str, otherwise: &str) -> Result<()> {
    ensure!(io::stdin().is_terminal() && io::stderr().is_terminal(), "{otherwise}");
    let agreed = dialoguer::Confirm::new()
        .with_prompt(one_line(question))
        .default(false)
        .wait_for_newline(true)
        .interact()?;
    ensure!(agreed, "cancelled; nothing was changed");
    Ok(())
}

/// Shows a spinner during work that may be long, if standard error is a terminal. `work` can report
/// how many bytes it has of how many.
pub fn spinning<T>(what: &str, work: impl FnOnce(Progress) -> T) -> T {
    let what = one_line(what);
    let spinner = ProgressBar::new_spinner().with_message(what.clone());
    spinner.enable_steady_tick(Duration::from_millis(100));
    let done = work(&|bytes, total| {
        let total = total.map(|total| format!(" of {}", HumanBytes(total))).unwrap_or_default();
        spinner.set_message(format!("{what}: {}{total}", HumanBytes(bytes)));
    });
    spinner.finish_and_clear();
    done
}

/// The same, but a log gets a line in place of the spinner.
pub fn working<T>(what: &str, work: impl FnOnce(Progress) -> T) -> T {
    if !io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "{}", one_line(what));
    }
    spinning(what, work)
}

//! Showing other people's text, and asking the user.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use serde::Serialize;

/// The text on one line, with whatever could steer a terminal or reorder the text written as an escape.
pub fn one_line(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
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

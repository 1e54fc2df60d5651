//! Showing other people's text, and asking the user.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use console::{Color, measure_text_width, style};
use hookcage_remote::Progress;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

/// The words that are coloured where they start a line or a cell.
const COLOURS: [(Color, &[&str]); 3] = [
    (Color::Red, &["Blocked", "deny", "FAILED", "switches off", "unreadable"]),
    (Color::Yellow, &["Needs approval", "Warning", "ask", "warn", "hold", "warning"]),
    (Color::Green, &["Pass", "ok", "allow"]),
];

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

/// A moment by the clock on the wall.
pub fn local(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).strftime("%F %T").to_string()
}

/// Text that is safe to print, with its colour if standard output takes one.
pub fn painted(text: &str) -> String {
    let text = one_line(text);
    let starts = |word: &&str| {
        text.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', ',']))
    };
    match COLOURS
        .iter()
        .find_map(|(colour, words)| Some((colour, words.iter().copied().find(starts)?)))
    {
        Some((colour, word)) => format!("{}{}", style(word).fg(*colour), &text[word.len()..]),
        None => text,
    }
}

/// The same, filled up to a width.
pub fn cell(text: &str, width: usize) -> String {
    let text = painted(text);
    let gap = if width == 0 { 0 } else { width.saturating_sub(measure_text_width(&text)) };
    text + &" ".repeat(gap)
}

/// Prints a line on standard output. Unlike `println!`, it does not panic on a closed pipe.
pub fn say(line: impl AsRef<str>) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", painted(line.as_ref()))?)
}

/// Prints rows with their columns aligned.
pub fn table<const N: usize>(rows: &[[String; N]]) -> Result<()> {
    let width =
        |column: usize| rows.iter().map(|row| measure_text_width(&one_line(&row[column]))).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    for row in rows {
        let cells = Vec::from_iter(row.iter().zip(widths).map(|(text, width)| cell(text, width)));
        writeln!(io::stdout(), "{}", cells.join("  ").trim_end())?;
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

/// The same for work on a known number of bytes, which reports each part that it has done. A log
/// gets a line for each tenth, once the work has taken a second.
pub fn counting<T>(what: &str, total: u64, work: impl FnOnce(&dyn Fn(usize)) -> T) -> T {
    let look = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
    let bar = ProgressBar::new(total)
        .with_style(look.unwrap_or(ProgressStyle::default_bar()))
        .with_message(what.to_owned());
    let is_log = !io::stderr().is_terminal();
    let done = work(&|bytes| {
        let tenths = || bar.position() * 10 / total.max(1);
        let before = tenths();
        bar.inc(bytes as u64);
        if is_log && tenths() > before && bar.elapsed().as_secs() > 0 {
            let _ = writeln!(io::stderr(), "{what}: {}%", tenths().min(10) * 10);
        }
    });
    bar.finish_and_clear();
    done
}

/// Like [`spinning`], but a log gets a line in place of the spinner.
pub fn working<T>(what: &str, work: impl FnOnce(Progress) -> T) -> T {
    if !io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "{}", one_line(what));
    }
    spinning(what, work)
}

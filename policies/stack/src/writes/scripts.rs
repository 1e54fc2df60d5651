//! Guesses what a program puts into a file, where the host cannot tell.

use hookcage_sdk::{Input, Run};

use crate::dependency::{Dependency, Ecosystem, until};
use crate::imports::{Language, strings};

pub enum Hint {
    /// The first text gives way to the second. The first is empty if nothing does.
    Swap(String, String),
    /// The same, in the file whose path ends as the first text does.
    Hunk(String, String, String),
    /// Code that may assign to a manifest's fields.
    Code(String),
}

/// What a program's arguments say of its output, or `None` if that is an earlier program's.
pub fn hints(run: &Run) -> Option<Vec<Hint>> {
    let inserted = |text: &str| Hint::Swap(String::new(), text.replace("\\n", "\n"));
    let mut found = Vec::new();
    match (run.program(), run.input()) {
        ("sed" | "gsed" | "perl", _) => {
            let args = run.options("-e --expression");
            let first = args.operands.iter().find(|operand| !operand.is_empty());
            let scripts = Vec::from_iter(args.values("-e --expression"));
            for script in if scripts.is_empty() { Vec::from_iter(first) } else { scripts } {
                sed(script, &mut found);
            }
        }
        ("echo" | "printf", _) => found.extend(run.words().into_iter().map(inserted)),
        ("cat" | "tee", Input::Text(text)) => found.push(inserted(&text)),
        ("cat" | "cp" | "mv", _) | ("sort" | "sponge" | "tee", Input::Pipe(_)) => return None,
        ("git" | "patch", Input::Text(diff)) => hunks(&diff, &mut found),
        (program, input) => {
            let piped = if let Input::Text(code) = input { code } else { String::new() };
            for code in run.words().into_iter().chain([piped.as_str()]) {
                let language = if program.starts_with("python") {
                    Language::Python
                } else {
                    Language::JavaScript
                };
                if program.starts_with("python") || program == "node" {
                    found.extend(strings(code, language).map(inserted));
                }
                found.push(Hint::Code(code.into()));
            }
        }
    }
    Some(found)
}

fn hunks(diff: &str, found: &mut Vec<Hint>) {
    let mut path = "";
    for line in diff.lines() {
        if let Some(name) = line.strip_prefix("+++ ") {
            path = until(name, "\t").trim_start_matches("b/");
        } else if line.starts_with("@@") {
            found.push(Hint::Hunk(path.into(), String::new(), String::new()));
        } else if let Some(Hint::Hunk(_, old, new)) = found.last_mut()
            && let Some((mark @ (" " | "+" | "-"), text)) = line.split_at_checked(1)
            && !line.starts_with("--- ")
        {
            for (side, other_mark) in [(old, "+"), (new, "-")] {
                if mark != other_mark {
                    side.extend([text, "\n"]);
                }
            }
        }
    }
}

fn sed(script: &str, found: &mut Vec<Hint>) {
    let mut letters = script.chars();
    while let Some(command) = letters.next() {
        match command {
            '/' => drop(field(&mut letters, '/')),
            's' => {
                let Some(end) = letters.next() else { return };
                found.push(Hint::Swap(field(&mut letters, end), field(&mut letters, end)));
                letters.find(|flag| matches!(flag, ';' | '\n'));
            }
            'a' | 'i' | 'c' => {
                let text = letters.as_str().trim_start_matches([' ', '\\']);
                return found.push(Hint::Swap(String::new(), field(&mut text.chars(), '\0')));
            }
            _ => {}
        }
    }
}

/// The text up to a delimiter, without its escapes. What stands for matched text is a line break.
fn field(letters: &mut std::str::Chars, end: char) -> String {
    let mut text = String::new();
    while let Some(letter) = letters.next().filter(|letter| *letter != end) {
        text.push(match letter {
            '&' => '\n',
            '\\' => match letters.next() {
                Some('n' | '1'..='9') | None => '\n',
                Some('t') => '\t',
                Some(escaped) => escaped,
            },
            _ => letter,
        });
    }
    text
}

/// The packages in `dependencies.a = …`, `["dependencies"]["a"] = …` and `dependencies += {"a": …}`.
pub fn assigned(code: &str, ecosystem: Ecosystem) -> Vec<Dependency> {
    const WRAPPING: [char; 6] = ['.', '[', ']', '"', '\'', ' '];
    let mut found = Vec::new();
    for rest in code.split("ependencies").skip(1) {
        let rest = rest.trim_start_matches(WRAPPING);
        if let Some(table) = rest.trim_start_matches(['+', '|', '=', '.', ' ']).strip_prefix('{') {
            let keys =
                until(table, "}").split(',').map(|entry| until(entry, ":").trim_matches(WRAPPING));
            found.extend(keys.filter_map(|name| ecosystem.named(name)));
        } else if let Some((name, value)) = rest.split_once('=')
            && !value.starts_with('=')
        {
            found.extend(ecosystem.named(name.trim_end_matches(WRAPPING)));
        }
    }
    found
}

//! Tells the model about the repository and the machine.

mod facts;

use facts::Fact;
use hookcage_conditions::has_phrase;
use hookcage_sdk::{Concern, Event, EventKind, Finding, List, Needs, Reliance, excerpt, policy};
use serde::Deserialize;

/// The words of a prompt that is about git.
const GIT_WORDS: [&str; 14] = [
    "git",
    "commit",
    "commits",
    "push",
    "merge",
    "rebase",
    "branch",
    "staged",
    "unstage",
    "stash",
    "amend",
    "cherry-pick",
    "pr",
    "pull request",
];

/// The most characters of a command's output.
const MAX_OUTPUT: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    facts: Option<List<Fact>>,
    run: List<String>,
    reminder: List<Reminder>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reminder {
    keywords: List<String>,
    text: String,
}

#[policy(
    name = "context",
    on = ["session-start", "prompt"],
    capabilities = ["conversation", "steer", "facts", "run:*"],
    setup = setup,
    rule("session", "The facts, when a session starts"),
    rule("command", "The output of each command, when a session starts"),
    rule("git", "The branch and the staged files, when a prompt is about git"),
    rule("reminder", "Your reminder, when a prompt has one of its keywords"),
    setting("facts", "Some of `date`, `branch`, `changes`, `disk`, `memory`, `load`, `uptime` and `log`. The default is all"),
    setting("run", "Named commands whose output is added"),
    setting("reminder", "Tables with `keywords`, which match as whole words in any case, and a `text`"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    match event.kind() {
        EventKind::SessionStart => at_start(event, settings),
        _ => at_prompt(event, settings, &event.prompt().unwrap_or_default()),
    }
    Vec::new()
}

fn setup(settings: &Settings) -> Result<Needs, String> {
    let is_blank = |text: &String| text.trim().is_empty();
    if settings.reminder.iter().any(|one| {
        one.keywords.is_empty() || one.keywords.iter().any(is_blank) || is_blank(&one.text)
    }) {
        return Err("a `reminder` needs `keywords` and a `text`, and none may be empty".into());
    }
    Ok(Needs {
        concerns: vec![Concern::on(&[EventKind::SessionStart, EventKind::Prompt])],
        reliances: settings.run.iter().map(|name| Reliance::on(name)).collect(),
    })
}

fn at_start(event: &Event, settings: &Settings) {
    let place = facts::place(event);
    tell(
        event,
        "session",
        settings.facts.as_deref().unwrap_or(&Fact::ALL).iter().map(|fact| fact.line(event, &place)),
    );
    for name in settings.run.iter() {
        let text = match event.run_command(name, &[]) {
            Ok(outcome) if outcome.exit_code == 0 => outcome.stdout,
            Ok(failed) => {
                format!("It exited with {}.\n{}{}", failed.exit_code, failed.stdout, failed.stderr)
            }
            Err(cause) => format!("It did not run: {cause}."),
        };
        let text = Some(excerpt(&text, MAX_OUTPUT)).filter(|text| !text.is_empty());
        tell(event, "command", [text.map(|text| format!("Output of `{name}`:\n{text}"))]);
    }
}

fn at_prompt(event: &Event, settings: &Settings, prompt: &str) {
    let in_words = |text: &str| Vec::from_iter(text.to_lowercase().split_whitespace()).join(" ");
    let prompt = in_words(prompt);
    if GIT_WORDS.iter().any(|word| has_phrase(&prompt, word))
        && let place = facts::place(event)
        && let Some(branch) = Fact::Branch.line(event, &place)
    {
        tell(
            event,
            "git",
            [
                Some(branch),
                Some(facts::staged(event, &place).unwrap_or("No file is staged.".into())),
            ],
        );
    }
    for Reminder { keywords, text } in settings.reminder.iter() {
        if keywords.iter().any(|keyword| has_phrase(&prompt, &in_words(keyword))) {
            event.add_context("reminder", text);
        }
    }
}

fn tell(event: &Event, rule: &str, lines: impl IntoIterator<Item = Option<String>>) {
    let lines = Vec::from_iter(lines.into_iter().flatten());
    if !lines.is_empty() {
        event.add_context(rule, &lines.join("\n"));
    }
}

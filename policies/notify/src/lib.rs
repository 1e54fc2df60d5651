//! Tells you when the agent needs you.

use hookcage_conditions::{Fields, has_phrase};
use hookcage_sdk::{
    Concern, Event, EventKind, Finding, List, Needs, Reliance, excerpt, file_name, listed, policy,
};
use serde::Deserialize;
use serde_json::{Value, json};

/// The kinds of notification that need the user, and the last words of those that only report.
const NEEDY: &str = "permission_prompt idle_prompt elicitation_dialog agent_needs_input";
const ROUTINE: &str = "success complete completed response enter exit";

/// For any other kind, the message's words decide.
const DONE: [&str; 7] =
    ["complete", "completed", "finished", "done", "success", "successful", "successfully"];
const STUCK: [&str; 8] =
    ["need", "needs", "waiting", "permission", "approve", "input", "failed", "error"];

/// The most characters of a message.
const MAX_MESSAGE: usize = 500;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    run: List<String>,
    /// Telegram's are numbers or names.
    chat: Option<Value>,
    skip: List<String>,
}

#[policy(
    name = "notify",
    on = "notification",
    capabilities = ["conversation", "run:*"],
    setup = setup,
    rule("failed", "A notice could not be sent"),
    setting("run", "The named commands that send it. `desktop`, `telegram` and `webhook` are presets"),
    setting("chat", "The id of the Telegram chat"),
    setting("skip", "More kinds of notification to leave out, such as `idle_prompt`"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let fields = Fields::of(event);
    let kind = fields.notification_kind().unwrap_or_default();
    let message = fields.text("message").unwrap_or_default();
    if settings.skip.contains(&kind) || is_routine(&kind, &message) {
        return Vec::new();
    }
    let place = event.project().map_or(event.cwd(), |project| project.written());
    let title = format!("Agent in {}", file_name(place));
    let message = excerpt(&hookcage_sdk::redacted(&message), MAX_MESSAGE);
    let message = match message.trim_start_matches(['-', '+', '@', ' ']) {
        "" => "It needs you.",
        message => message,
    };
    // Slack reads `text`, and Discord `content`.
    let text = format!("{title}: {message}");
    let json = json!({"text": text, "content": text, "kind": kind, "session": event.session()})
        .to_string();
    let chat = settings
        .chat
        .as_ref()
        .map(|chat| chat.as_str().map_or_else(|| chat.to_string(), Into::into));
    let values = [
        ("title", &*title),
        ("message", message),
        ("json", &json),
        ("chat", &chat.unwrap_or_default()),
    ];
    let send = |name: &String| {
        let cause = match event.run_command(name, &values) {
            Ok(outcome) if outcome.exit_code == 0 => return None,
            Ok(outcome) => excerpt(&outcome.stderr, MAX_MESSAGE),
            Err(cause) => cause,
        };
        Some(Finding::warn("failed", format!("`{name}` sent no notice: {cause}")))
    };
    settings.run.iter().filter_map(send).collect()
}

fn setup(settings: &Settings) -> Result<Needs, String> {
    let fills = &["title", "message", "json", "chat"][..3 + usize::from(settings.chat.is_some())];
    if settings.chat.as_ref().is_some_and(|chat| !chat.is_string() && !chat.is_i64()) {
        return Err("`chat` is a number or a text".into());
    }
    if settings.chat.is_none() && settings.run.iter().any(|name| name == "telegram") {
        return Err("Telegram needs the setting `chat`".into());
    }
    let reliance =
        |name: &String| Reliance { outcome: false, ..Reliance::on(name).filling(fills, &[]) };
    Ok(Needs {
        concerns: Vec::from_iter(
            settings.run.first().map(|_| Concern::on(&[EventKind::Notification])),
        ),
        reliances: settings.run.iter().map(reliance).collect(),
    })
}

fn is_routine(kind: &str, message: &str) -> bool {
    let message = message.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| has_phrase(&message, word));
    listed(ROUTINE, kind.rsplit('_').next().unwrap_or(kind))
        || !listed(NEEDY, kind) && has(&DONE) && !has(&STUCK)
}

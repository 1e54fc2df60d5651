//! Keeps shipped database migrations from being edited.

use hookcage_sdk::{Event, Finding, policy};

#[policy(
    name = "frozen-migrations",
    on = "pre-tool",
    actions = "write",
    rule("edit", "Changing a migration that exists")
)]
fn check(event: &Event) -> Vec<Finding> {
    event
        .writes()
        .filter(|file| file.exists() && file.matches("db/migrations/**"))
        .map(|file| Finding::deny("edit", format!("{file} has shipped; add a new migration")))
        .collect()
}

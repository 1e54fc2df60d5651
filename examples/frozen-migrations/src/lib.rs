//! Keeps shipped database migrations from being edited.

use hookcage_sdk::{Event, Finding, policy};

#[policy(name = "frozen-migrations", on = "pre-tool", actions = "write")]
fn check(event: &Event) -> Vec<Finding> {
    event
        .writes()
        .filter(|file| file.exists() && file.matches("db/migrations/**"))
        .map(|file| Finding::deny("edit", format!("{file} has shipped; add a new migration")))
        .collect()
}

#[test]
fn only_existing_migrations_are_frozen() {
    use hookcage_sdk::testing::pre_tool;

    assert_eq!(check(&pre_tool().edit("db/migrations/1.sql", "a", "b").build()).len(), 1);
    assert_eq!(check(&pre_tool().create("db/migrations/2.sql", "c").build()), []);
}

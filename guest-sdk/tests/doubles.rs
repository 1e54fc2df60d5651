//! The native stand-in for each capability, as a policy's own tests use it.

use hookcage_sdk::facts::Space;
use hookcage_sdk::testing::{self, Effect, Facts, effects, pre_tool, replacements};
use hookcage_sdk::{EventKind, Role};

#[test]
fn conversation_has_the_other_events_and_the_transcript() {
    let event = testing::event(EventKind::Prompt)
        .prompt("go on")
        .message(Role::User, "fix it")
        .earlier_call("Bash", r#"{"command":"make"}"#)
        .message(Role::ToolResult, "ok")
        .build();
    assert_eq!(event.prompt().unwrap(), "go on");
    let [call, result] = &event.transcript(2)[..] else { panic!("not two") };
    assert_eq!((call.role, call.tool.as_deref()), (Role::ToolCall, Some("Bash")));
    assert_eq!((result.role, &*result.text), (Role::ToolResult, "ok"));
    assert_eq!(event.transcript(9).len(), 3);
}

#[test]
fn steering_approving_and_rewriting_are_recorded_in_order() {
    let event = pre_tool().command("npm i").output("abc").build();
    event.add_context("a", "mind the gap");
    event.keep_working("b", "test first");
    event.approve("c", "harmless");
    event.replace_input("d", "command", event.command().unwrap().replace("npm", "pnpm"));
    event.replace_output("e", 0..event.output().unwrap().len(), "x");
    assert_eq!(
        effects(&event),
        [
            Effect::AddContext { rule: "a".into(), text: "mind the gap".into() },
            Effect::KeepWorking { rule: "b".into(), reason: "test first".into() },
            Effect::Approve { rule: "c".into(), reason: "harmless".into() },
            Effect::ReplaceInput {
                rule: "d".into(),
                field: "command".into(),
                value: "pnpm i".into()
            },
            Effect::ReplaceOutput { rule: "e".into(), range: 0..3, text: "x".into() },
        ]
    );
    assert_eq!(replacements(&event), [("e".into(), 0..3, "x".into())]);
}

#[test]
fn files_are_read_and_listed() {
    let event = pre_tool()
        .file("docs/b/c.md", "C")
        .file("docs/a.md", "A")
        .file("docs2/d.md", "D")
        .file("/home/dev/e", "E")
        .read("docs/a.md")
        .build();
    assert_eq!(event.reads().next().unwrap().contents().unwrap(), b"A");
    assert_eq!(event.read_file("./docs/b/c.md").unwrap(), b"C");
    assert_eq!(event.read_file("~/e").unwrap(), b"E");
    assert_eq!(event.read_file("docs/z.md").unwrap_err(), "it does not exist");
    assert_eq!(
        event.files_below("docs").unwrap(),
        ["/home/dev/app/docs/a.md", "/home/dev/app/docs/b/c.md"]
    );
    assert_eq!(event.files_below(".").unwrap().len(), 3);
}

#[test]
fn facts_are_those_that_the_test_gives() {
    let disk = Some(Space { total: 9, available: 1 });
    let facts =
        Facts { disk, uptime: Some(7), git_branch: Some("main".into()), ..Facts::default() };
    let event = pre_tool().facts(facts).build();
    assert_eq!((event.facts().disk("/"), event.facts().uptime()), (disk, Some(7)));
    assert_eq!(event.facts().git_branch("/").unwrap(), "main");
    assert_eq!(event.facts().now().unix, 0);
}

#[test]
fn state_starts_as_given_and_keeps_changes() {
    let event = pre_tool().state("a", "1").state("b", "2").build();
    event.set_state("a", None).unwrap();
    event.set_state("c", Some("3")).unwrap();
    assert_eq!(
        ["a", "b", "c"].map(|key| event.state(key)),
        [None, Some("2".into()), Some("3".into())]
    );
}

#[test]
fn a_command_has_the_outcome_that_the_test_gives() {
    let event = pre_tool().outcome("lint", 1, "unused import").build();
    let outcome = event.run_command("lint", &[("file", "a.py")]).unwrap();
    assert_eq!((outcome.exit_code, &*outcome.stdout), (1, "unused import"));
    let placeholders = vec![("file".into(), "a.py".into())];
    assert_eq!(effects(&event), [Effect::RunCommand { name: "lint".into(), placeholders }]);
    assert!(event.run_command("other", &[]).is_err());
}

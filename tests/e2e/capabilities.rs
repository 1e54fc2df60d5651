//! Capabilities need their grant, and those that read or store reach no further than it.

use serde_json::json;

use crate::lab::{ABLE_GRANTS, BINARY, CONFIG, Lab, Outcome, after_tool, in_session};
use crate::modules::{asking, built, handmade, with_manifest};

const GRANTS: [&str; 5] =
    ["conversation", "read:docs/**", "read:~/notes/*.md", "read:~/.editorconfig", "rewrite"];

fn grants(all: &[&'static str]) -> Vec<&'static str> {
    all.iter().flat_map(|grant| ["--grant", grant]).collect()
}

fn with_reader() -> Lab {
    let lab = Lab::bare();
    lab.add(&lab.signed("reader", &built("reader")), &grants(&GRANTS)).exits(0);
    lab
}

#[test]
fn each_capability_is_refused_without_its_grant() {
    let lab = Lab::bare();
    lab.able("able", "approve", "");
    let config = lab.read(CONFIG);
    for missing in ABLE_GRANTS {
        let refusal = format!("`{missing}`, which is not granted");
        let others = Vec::from_iter(ABLE_GRANTS.into_iter().filter(|grant| *grant != missing));
        lab.write(CONFIG, &config);
        lab.add("able.wasm", &[&grants(&others)[..], &["--name", "other"]].concat())
            .exits(1)
            .says(&refusal);
        lab.write(CONFIG, config.replace(&format!("\"{missing}\""), "\"other\""));
        lab.bash("ls").denies(&refusal).hides("harmless");
    }
}

#[test]
fn each_import_is_refused_without_its_request() {
    let lab = Lab::bare();
    for (interface, function, signature, capability) in [
        ("transcript", "tail", "(param i32 i32)", "conversation"),
        ("steer", "add-context", "(param i32 i32 i32 i32)", "steer"),
        ("rewrite", "replace-input", "(param i32 i32 i32 i32 i32 i32)", "rewrite"),
        ("allow", "approve", "(param i32 i32 i32 i32)", "allow"),
        ("files", "below", "(param i32 i32 i32)", "read:"),
        ("facts", "uptime", "(param i32)", "facts"),
        ("state", "get", "(param i32 i32 i32)", "state"),
        ("commands", "run", "(param i32 i32 i32 i32 i32)", "run:"),
    ] {
        let import = format!(
            r#"(import "hookcage:policy/{interface}@0.1.0" "{function}" (func {signature}))"#
        );
        let others =
            Vec::from_iter(ABLE_GRANTS.into_iter().filter(|grant| !grant.starts_with(capability)));
        lab.write(
            "sly.wasm",
            with_manifest(handmade(&import, ""), &asking("sly", "1.0.0", &others)),
        );
        lab.run(&["inspect", "sly.wasm"])
            .exits(1)
            .says(&format!("does not ask for the capability `{capability}`"));
    }
}

#[test]
fn a_listing_has_only_the_files_that_can_be_read() {
    let lab = Lab::bare();
    for file in
        ["docs/b/c.md", "docs/a.md", "docs/a.txt", "docs/.git/d.md", "~/out/e.md", "secret.txt"]
    {
        lab.write(file, "");
    }
    lab.link("docs/folder", lab.path("~/out"));
    lab.link("docs/link.md", "../secret.txt");
    lab.able("able", "list", "docs");
    lab.run(&["check", "ls"]).says(r#"Ok(["docs/a.md", "docs/b/c.md"])"#);
}

#[test]
fn the_transcript_gives_its_last_messages_however_long_it_is() {
    let lab = Lab::bare();
    let row =
        |kind, content| json!({"type": kind, "message": {"content": content}}).to_string() + "\n";
    let rows = [
        row("user", json!("too early")),
        row("user", json!("fix it")),
        row("api-request-blob", json!("x".repeat(100_000))).repeat(10),
        row(
            "assistant",
            json!([{"type": "thinking"}, {"type": "tool_use", "name": "Bash", "input": {"command": "make"}}]),
        ),
        row(
            "user",
            json!([{"type": "tool_result", "content": [{"type": "text", "text": "built"}]}]),
        ),
        json!({"type": "user", "isMeta": true, "message": {"content": "feedback"}}).to_string()
            + "\n",
        row("assistant", json!([{"type": "text", "text": "done"}])),
        r#"{"type": "user", "mess"#.into(),
    ];
    lab.write("~/session.jsonl", rows.concat());
    lab.able("able", "transcript", "4");
    let told = |file| {
        let stop = json!({"hook_event_name": "Stop", "transcript_path": lab.path(file)});
        lab.hook(&[], stop.to_string()).json()["systemMessage"].take()
    };
    assert_eq!(
        told("~/session.jsonl"),
        r#"Warning: Role::User  fix it | Role::ToolCall Bash {"command":"make"} | Role::ToolResult  built | Role::Assistant  done [able/able]"#
    );
    assert_eq!(told("~/missing.jsonl"), "Warning:  [able/able]");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs /proc and GNU df")]
fn the_facts_of_the_machine_are_its_own() {
    let mut lab = Lab::bare();
    lab.env.push(("TZ", "<+0530>-5:30".into()));
    lab.able("able", "facts", "");
    let said = lab.run(&["check", "ls"]).stdout;
    let (numbers, local) = said.strip_prefix("Warning: ").unwrap().split_once("] ").unwrap();
    let [unix, disk, memory, uptime, _load]: [u64; 5] =
        serde_json::from_str(&format!("{numbers}]")).unwrap();
    let local = local.split(' ').next().unwrap();
    assert!(local.ends_with("+05:30"), "{local}");
    assert_eq!(local.parse::<jiff::Timestamp>().unwrap().as_second() as u64, unix);
    assert!(std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() - unix < 600);

    let first_number = |text: String| {
        text.split(|c: char| !c.is_ascii_digit()).find_map(|word| word.parse::<u64>().ok()).unwrap()
    };
    let from_proc = |file| first_number(std::fs::read_to_string(file).unwrap());
    assert_eq!(memory, from_proc("/proc/meminfo") * 1024);
    assert!(from_proc("/proc/uptime") - uptime < 600);
    assert_eq!(
        disk,
        first_number(
            Outcome::of(lab.command("df").args(["-B1", "--output=size", "."]), b"")
                .stdout
                .replace("1B", "")
        )
    );
}

#[test]
fn state_is_kept_for_one_policy_project_and_session() {
    let lab = Lab::bare();
    lab.able("able", "count", "");
    lab.hook(&[], in_session("a", "ls")).says("count Ok(1)");
    lab.hook(&[], in_session("a", "ls")).says("count Ok(2)");
    lab.hook(&[], in_session("../b", "ls")).says("count Ok(1)");
    lab.write("~/other/.git/HEAD", "");
    let elsewhere = Outcome::of(
        lab.command(BINARY).arg("hook").current_dir(lab.path("~/other")),
        in_session("a", "ls").as_bytes(),
    );
    elsewhere.says("count Ok(1)");
    lab.write("event.json", in_session("a", "ls"));
    lab.run(&["check", "--event", "event.json"]).says("count Ok(3)");

    lab.able("able", "count-and-trap", "");
    lab.hook(&[], in_session("a", "ls"))
        .denies("panicked at tests/modules/able/src/lib.rs")
        .says("at Ok(3)");
    lab.able("able", "count", "");
    lab.able("twin", "count", "");
    lab.hook(&[], in_session("a", "ls")).says("count Ok(3) [able/").says("count Ok(1) [twin/");
    lab.able("twin", "hoard", "");
    lab.bash("ls").says("larger than 256 KiB");
}

#[test]
fn calls_that_overlap_lose_no_state() {
    let lab = Lab::bare();
    lab.able("able", "count", "");
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| lab.bash("ls").says("count Ok("));
        }
    });
    lab.bash("ls").says("count Ok(21)");
}

#[test]
fn a_policy_reads_only_what_its_grants_cover() {
    let lab = with_reader();
    for file in
        ["docs/a.md", "src/a.md", "~/notes/a.md", "~/notes/a.txt", "~/dotfiles/editorconfig"]
    {
        lab.write(file, file);
    }
    lab.link("docs/in.md", "a.md");
    lab.link("docs/out.md", "../src/a.md");
    lab.link("docs/home", &lab.home);
    lab.link("~/notes/out.md", "a.txt");
    lab.link("~/.editorconfig", "dotfiles/editorconfig");
    lab.write("docs/large.md", vec![0; (4 << 20) + 1]);
    lab.command("mkfifo").arg("docs/fifo").status().unwrap();
    // A grant that the manifest does not ask for adds nothing.
    lab.write(CONFIG, lab.read(CONFIG).replace("\"rewrite\"", "\"rewrite\", \"read:/**\""));

    let refused = "no `read:` grant covers it";
    for (path, answer) in [
        ("docs/a.md", "read docs/a.md"),
        ("docs/in.md", "read docs/a.md"),
        ("~/notes/a.md", "read ~/notes/a.md"),
        ("~/.editorconfig", "read ~/dotfiles/editorconfig"),
        ("docs/missing.md", "it does not exist"),
        ("docs/large.md", "limit of 4 MiB"),
        ("docs/fifo", "not a regular file"),
        ("src/a.md", refused),
        ("docs/../src/a.md", refused),
        ("docs/out.md", refused),
        ("docs/home/notes/a.txt", refused),
        ("~/notes/a.txt", refused),
        ("~/notes/out.md", refused),
    ] {
        lab.run(&["check", "--read", path]).exits(2).says(answer);
    }
}

#[test]
fn a_rewrite_changes_the_output_and_a_bad_one_withholds_it() {
    let lab = with_reader();
    let updated = |stdout| {
        let reply =
            lab.hook(&[], after_tool("Bash", json!({"stdout": stdout, "interrupted": false})));
        reply.exits(0).json()["hookSpecificOutput"]["updatedToolOutput"].take()
    };
    assert_eq!(updated("abcd"), json!({"stdout": "a-d", "interrupted": false}));
    // The range splits a character.
    assert!(updated("ééé")["stdout"].as_str().unwrap().starts_with("[Withheld"));
}

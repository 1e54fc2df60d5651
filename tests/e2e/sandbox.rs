//! A policy cannot touch the host, and one that misbehaves ends in a deny.

use serde_json::json;

use crate::lab::{BINARY, Lab, Outcome, tool_event};
use crate::modules::{built, policy};

#[test]
fn a_policy_past_a_limit_is_named_with_the_cause_and_the_fix() {
    let lab = Lab::bare();
    for (act, cause) in [
        ("loop", "ran out of fuel"),
        ("loop-on-host", "ran out of fuel"),
        ("grow", "more than its 64 MiB of memory"),
        ("recurse", "overflowed its 512 KiB stack"),
        ("trap", "it crashed"),
        ("huge-result", "larger than 1024 KiB"),
        ("bad-rule", "bad rule"),
    ] {
        lab.probe(act);
        lab.bash("ls")
            .denies(cause)
            .says("the policy `probe` failed")
            .says("hookcage remove probe");
    }
    lab.run(&["remove", "probe"]).exits(0);
    lab.bash("ls").is_silent();
}

#[test]
fn a_failing_policy_does_not_starve_the_next() {
    let lab = Lab::new();
    lab.add(&lab.signed("a", &policy("a", "", "(loop (br 0))")), &[]).exits(0);
    lab.bash("rm -rf ~").denies("ran out of fuel").says("destructive/home");
}

#[test]
fn memory_is_limited_over_all_memories_and_tables() {
    let lab = Lab::bare();
    let grow = |memory, pages| format!("(drop (memory.grow {memory} (i32.const {pages})))");
    for (fields, body, allowed) in [
        ("", grow(0, 900), true),
        ("(memory 1 2)", grow(0, 900).repeat(3), true),
        ("(memory 1)", grow(0, 600) + &grow(1, 600), false),
        (
            "(table 0 funcref)",
            "(drop (table.grow 0 (ref.null func) (i32.const 10000000)))".into(),
            false,
        ),
    ] {
        lab.add(&lab.signed("a", &policy("a", fields, &body)), &[]).exits(0);
        if allowed {
            lab.bash("ls").is_silent()
        } else {
            drop(lab.bash("ls").denies("MiB of memory"))
        }
    }
}

#[test]
fn a_module_that_cannot_even_start_is_not_installed() {
    let lab = Lab::bare();
    for (fields, cause) in [
        ("(memory 1)".repeat(4), "memory count too high"),
        ("(table 1 funcref)".repeat(17), "table count too high"),
        ("(memory 2000)".into(), "MiB of memory"),
        ("(func $spin (loop (br 0))) (start $spin)".into(), "ran out of fuel"),
    ] {
        lab.add(&lab.signed("a", &policy("a", &fields, "")), &[]).exits(1).says(cause);
        lab.bash("ls").is_silent();
    }
}

#[test]
fn instances_are_counted() {
    let lab = Lab::bare();
    // A section with an empty core module, the component's second, and one that instantiates it 40 times.
    let more = [b"\x01\x08\0asm\x01\0\0\0\x02\x79\x28".to_vec(), b"\0\x01\0".repeat(40)].concat();
    lab.add(&lab.signed("a", &[policy("a", "", ""), more].concat()), &[])
        .exits(1)
        .says("instance count too high");
}

#[test]
#[cfg(target_os = "linux")]
fn the_compiler_caps_itself_before_it_reads_a_module() {
    use std::io::Write;
    use std::process::Stdio;

    let lab = Lab::bare();
    let mut child = lab
        .command(BINARY)
        .args(["__compile", "20"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // More than a pipe holds, so this returns only once the child is reading.
    child.stdin.as_mut().unwrap().write_all(&vec![0; 1 << 20]).unwrap();
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", child.id())).unwrap();
    child.wait().unwrap();
    let limits = Vec::from_iter(limits.split_whitespace()).join(" ");
    assert!(
        limits.contains("cpu time 20 ") && limits.contains("address space 4294967296 "),
        "{limits}"
    );
}

#[test]
fn a_result_that_points_outside_memory_is_a_fault() {
    let lab = Lab::bare();
    let body =
        "(i32.store (i32.const 0) (i32.const 0x7ffffff0)) (i32.store (i32.const 4) (i32.const 1))";
    lab.add(&lab.signed("a", &policy("a", "", body)), &[]).exits(0);
    lab.bash("ls").denies("out of bounds");
}

#[test]
fn a_text_id_from_nowhere_is_a_fault() {
    let lab = Lab::bare();
    let import = r#"(import "hookcage:policy/payload@0.1.0" "text" (func $text (param i32 i32)))"#;
    lab.add(
        &lab.signed("a", &policy("a", import, "(call $text (i32.const 9) (i32.const 64))")),
        &[],
    )
    .exits(0);
    lab.bash("ls").denies("no text 9");
}

#[test]
fn each_run_has_a_fresh_instance() {
    let lab = Lab::bare();
    let trap_if_used =
        "(if (global.get $used) (then unreachable)) (global.set $used (i32.const 1))";
    let file =
        lab.signed("a", &policy("a", "(global $used (mut i32) (i32.const 0))", trap_if_used));
    lab.add(&file, &[]).exits(0);
    lab.add(&file, &["--name", "b"]).exits(0);
    lab.bash("ls").is_silent();
}

#[test]
fn wasi_gives_nothing() {
    let lab = Lab::bare();
    let file = lab.signed("wasi-probe", &built("wasi-probe"));
    let want = |want: &str| {
        lab.add(&file, &["--set", &format!("want={want}")]).exits(0);
        let event = tool_event("Bash", json!({"command": "ls"}));
        Outcome::of(
            lab.command(BINARY).arg("hook").env("ANTHROPIC_API_KEY", "unused"),
            event.as_bytes(),
        )
    };
    want("print").is_silent();
    for (wanted, got) in [
        ("files", ": 0 folders ["),
        ("variables", ": [] [] None ["),
        ("stdin", ": None ["),
        ("sockets", ": tcp false udp false dns false ["),
        ("clocks", ": 0 0 ["),
        ("sleep", ": awake ["),
        ("much-random", "exceeds limit"),
        ("call-for-ever", "ran out of fuel"),
        ("poll-for-ever", "ran out of fuel"),
        ("poll-many", "larger than 64 KiB"),
        ("zeroes", "broke the sandbox"),
        ("handles", "no free keys"),
        ("exit", "exit status 0"),
    ] {
        want(wanted).denies(got);
    }
    let [first, second] = [(); 2].map(|()| want("random").denies("wasi-probe/got").stderr);
    assert_eq!(first.lines().next(), second.lines().next());
}

#[test]
fn a_policy_can_fetch_the_event_and_its_texts() {
    let lab = Lab::bare();
    lab.probe("json");
    let event = r#"{ "tool_name": "Novel",  "extra": [1.0, "é"] }"#;
    lab.hook(&[], event).denies(event);

    lab.probe("texts");
    let edit = json!({"file_path": "a", "old_string": "\"old\"", "new_string": "néw"});
    lab.hook(&[], tool_event("Edit", edit)).denies(": \"old\"|néw [");
    lab.bash("x=1; cat > a <<E\nline $x\n2\nE").denies(": line 1\n  2 [");
    lab.hook(&[], r#"{"hook_event_name":"UserPromptSubmit","prompt":"hi"}"#)
        .exits(2)
        .says(": hi [");
}

#[test]
fn a_reason_cannot_steer_the_terminal_or_forge_a_line() {
    let lab = Lab::bare();
    lab.probe("escapes");
    assert_eq!(
        lab.bash("ls").stderr.split("If the user").next().unwrap(),
        "Blocked: a\\u{1b}[2Jb\n  Blocked: c\\u{202e}d [probe/seen]\n"
    );
}

#[test]
fn a_component_that_is_made_of_others_can_move_less_in_one_call() {
    let lab = Lab::bare();
    let plain = crate::modules::denying(&crate::modules::manifest("a"), &"no ".repeat(30_000));
    let inner = r#"(component (component
        (core module $m (func (export "f")))
        (core instance $i (instantiate $m))
        (func (canon lift (core func $i "f")))))"#;
    let nested = [&plain, &wat::parse_str(inner).unwrap()[8..]].concat();
    for (module, said) in [(plain, "[a/no]"), (nested, "larger than 64 KiB")] {
        lab.add(&lab.signed("a", &module), &[]).exits(0);
        lab.bash("ls").denies(said);
    }
}

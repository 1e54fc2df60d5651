//! `rules`, `stack` and `content`, set up as their READMEs show. Their `cases.txt` have the details.

use serde_json::json;

use crate::docs::settings_of;
use crate::lab::{CONFIG, Lab, PROJECT_CONFIG, tool_event};

fn as_in_the_docs(policy: &str) -> Lab {
    Lab::with(policy, &settings_of(policy))
}

#[test]
fn rules_block_a_token_check_an_option_and_warn_on_tests() {
    let lab = as_in_the_docs("rules");
    lab.bash("gh api -H \"Key: $PROD_DEPLOY_TOKEN\" x").denies("[rules/prod-token]");
    lab.bash("gh api -H \"Key: $TOKEN\" x").is_silent();
    let skill = |args| lab.call("PreToolUse", "Skill", json!({"skill": "ship", "args": args}));
    skill("--strategy wild").denies("There is no such strategy. Use one of: safe, fast.");
    skill("--strategy safe").is_silent();
    lab.writing("src/a.test.ts", "").informs("[rules/test-edits]");
    lab.writing("src/a.ts", "").is_silent();
}

#[test]
fn a_patch_that_adds_a_file_meets_a_rule_on_write_and_earns_no_exemption() {
    let apply = |rule: &str, body: &str| {
        let settings =
            format!("[[policies.rules.settings.rule]]\nname = 'a'\ndeny = 'No.'\n{rule}");
        let patch = format!("*** Begin Patch\n{body}*** End Patch");
        let event = tool_event("apply_patch", json!({"command": patch}));
        Lab::with("rules", &settings).hook(&["--agent", "codex"], event)
    };
    let (add, update) = ("*** Add File: a.py\n+x\n", "*** Update File: b.py\n-x\n+y\n");
    apply("when.tool = 'Write'", add).denies("[rules/a]");
    apply("when.tool = 'Write'", update).is_silent();
    let on = |file| format!("when = {{ tool = 'Write', writes = '{file}' }}");
    apply(&on("a.py"), &[add, update].concat()).denies("[rules/a]");
    apply(&on("b.py"), &[add, update].concat()).is_silent();
    apply("when.writes = 'b.py'\nunless.tool = 'Write'", &[add, update].concat())
        .denies("[rules/a]");
}

#[test]
fn a_project_has_rules_with_no_trust() {
    let lab = Lab::bare();
    let rules = settings_of("rules");
    lab.write(
        PROJECT_CONFIG,
        format!("version = 1\n[policies.rules]\nsource = 'std:rules'\n{rules}"),
    );
    lab.bash("echo $PROD_DEPLOY_TOKEN").denies("From this project: That token");
    lab.bash("ls").is_silent();
}

#[test]
fn stack_judges_installs_manifests_and_imports() {
    let lab = as_in_the_docs("stack");
    lab.bash("npm i moment").denies("date-fns");
    lab.bash("npm i left-pad").denies("[stack/unlisted]");
    lab.bash("npm i zod && pip install httpx").is_silent();
    for (file, text, banned, other) in [
        ("package.json", r#"{"dependencies": {"NAME": "1"}}"#, "moment", "react"),
        ("requirements.txt", "NAME>=2\r\n", "Requests", "httpx"),
        ("Cargo.toml", "[dependencies]\nNAME = '1'", "openssl-sys", "rustls"),
        ("go.mod", "module a\nrequire NAME v1.0.0", "github.com/pkg/errors", "example.com/b"),
        ("a.ts", "import a from 'NAME/x';", "moment", "./moment"),
        ("a.py", "import os, NAME", "requests", "sys"),
    ] {
        lab.writing(file, &text.replace("NAME", banned)).denies("[stack/banned]");
        lab.writing(file, &text.replace("NAME", other)).is_silent();
    }
}

#[test]
fn content_judges_the_file_as_it_will_be() {
    let lab = as_in_the_docs("content");
    let good = "---\ntitle: A fine title\ndescription: Short\ndate: 2027-01-01\n---\n# One\n\n![A cat](a.png)\n";
    lab.writing("blog/a.md", good).is_silent();
    lab.write("blog/a.md", good);
    let edit = |old: &str, new: &str| {
        lab.call(
            "PreToolUse",
            "Edit",
            json!({"file_path": "blog/a.md", "old_string": old, "new_string": new}),
        )
    };
    edit("A cat", "A dog").is_silent();
    for (old, new, rule) in [
        ("date: 2027-01-01\n", "", "front-matter"),
        ("A fine title", "Brief", "title"),
        ("Short", &"long ".repeat(40), "description"),
        ("# One", "# One\n# Two", "one-heading"),
        ("A cat", "", "alt-text"),
        ("One", "We Delve", "banned"),
        ("One", &"word ".repeat(3200), "max-tokens"),
    ] {
        edit(old, new).denies(&format!("[content/{rule}]"));
    }
}

#[test]
fn each_starts_with_no_settings_and_costs_other_calls_nothing() {
    let lab = Lab::with("content context format gates hookify notify rules script stack", "");
    let ran = |outcome: crate::lab::Outcome| {
        outcome.is_silent();
        let line = lab.log().pop().unwrap();
        Vec::from_iter(line["policies"].as_object().unwrap().keys().cloned()).join(" ")
    };
    for event in ["PreToolUse", "PostToolUse"] {
        assert_eq!(ran(lab.call(event, "Bash", json!({"command": "ls | wc"}))), "");
        assert_eq!(ran(lab.call(event, "Read", json!({"file_path": "a.md"}))), "");
    }
    assert_eq!(ran(lab.writing("a.c", "")), "");
    assert_eq!(ran(lab.writing("a.md", "# A")), "content");
    assert_eq!(ran(lab.send("PostToolBatch", json!({}))), "");
    lab.run(&["add", "std:rules", "-y"]).says("nothing to do until you give it settings");
}

#[test]
fn bad_settings_are_refused_when_the_policy_is_added() {
    let lab = Lab::bare();
    lab.write(CONFIG, "version = 1\n[commands.plain]\nrun = ['true']\n[commands.away]\nrun = ['true']\ndetach = true\n");
    let before = lab.state();
    for (policy, setting, cause) in [
        (
            "rules",
            "rule={name='a', when={matches='('}, deny='x'}",
            "the rule `a`: `(` is not a valid pattern",
        ),
        ("rules", "rule={name='a', when={write='x'}, deny='x'}", "the nearest is `writes`"),
        ("rules", "rule={name='a', when={}, deny='x'}", "conditions is empty"),
        ("rules", "rule={name='a', when={tool='x'}}", "one of `deny`, `ask` and `warn`"),
        ("gates", "gate={name='a', before='comit', tests='run'}", "the nearest is `commit`"),
        ("gates", "gate={name='a', before='push'}", "it needs one of"),
        ("gates", "gate={name='a', before='push', run='away'}", "cannot `detach`"),
        ("gates", "gate={name='a', before='push', run='lint'}", "add `[commands.lint]`"),
        ("format", "run=plain", "unknown preset `plain`"),
        ("format", "formatter={files='*', run='plain'}", "it needs {file}"),
        ("notify", "run=telegram", "add `[commands.telegram-token]`"),
        ("script", "script={run='plain'}", "`event-on-stdin = true`"),
        ("script", "script={run='plain', on='pretool'}", "unknown event"),
        ("context", "reminder={keywords=[], text='x'}", "needs `keywords`"),
        ("content", "check={files=['a'], title={min=9, max=1}}", "title"),
        ("stack", "bans=['a']", "the nearest is `ban`"),
    ] {
        lab.run(&["add", &format!("std:{policy}"), "-y", "--set", setting]).exits(1).says(cause);
        assert_eq!(lab.state(), before);
    }
}

#[test]
fn settings_can_come_before_add_and_only_a_broken_guard_refuses_tools() {
    let lab = Lab::bare();
    lab.write(CONFIG, "version = 1\n[policies.stak.settings]\nban = ['a']\n");
    lab.bash("ls").denies("line 2: `stak` has no `source`").says("the nearest is `stack`");
    lab.write(CONFIG, lab.read(CONFIG).replace("stak", "stack"));
    lab.run(&["add", "std:stack", "-y"]).exits(0);
    lab.bash("npm i a").denies("[stack/banned]");

    lab.run(&["add", "std:context", "-y"]).exits(0);
    lab.write(CONFIG, lab.read(CONFIG) + "[policies.context.settings]\nfact = []\n");
    lab.bash("ls").is_silent();
    lab.prompt("hello").only_tells("the nearest is `facts`");
    lab.write(CONFIG, lab.read(CONFIG) + "[policies.context.settings]\n");
    lab.bash("ls").denies("duplicate key `settings`");
}

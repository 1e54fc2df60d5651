//! `hookcage why`.

use serde_json::Value;

use crate::lab::{CONFIG, LOG, Lab, PROJECT_CONFIG, key};
use crate::modules::built;
use crate::projects::commit_to;

/// Adds the lines that `why` gives for the last call to the config that it names.
fn apply(lab: &Lab, which: &str) {
    for rule in
        lab.run(&["why", &lab.last_id(), "--json"]).exits(0).json()["rules"].as_array().unwrap()
    {
        let lines = rule[which].as_array().unwrap().iter().filter_map(Value::as_str);
        let file = rule["config"].as_str().unwrap();
        lab.write(file, format!("{}\n{}\n", lab.read(file), Vec::from_iter(lines).join("\n")));
    }
}

#[test]
fn it_gives_the_actions_the_rule_the_digest_and_the_signer() {
    let lab = Lab::new();
    lab.probe("deny");
    lab.bash("echo a >> .env").exits(2);
    let id = lab.last_id();
    lab.probe("pass");
    lab.bash("ls").is_silent();
    let listed = lab.run(&["list", "--json"]).json().as_array_mut().unwrap().pop().unwrap();
    for args in [&["why", &id][..], &["why", &id[..6]], &["why"]] {
        let outcome = lab
            .run(args)
            .exits(0)
            .says("write  ")
            .says("paths/env-file")
            .says("[[policies.paths.except]]");
        let outcome = outcome
            .says(listed["sha256"].as_str().unwrap())
            .says(listed["signer"].as_str().unwrap());
        outcome.says(&format!("hookcage approve {id}"));
    }
    lab.run(&["why", &lab.last_id()]).exits(0).says("no rule applied");
    lab.run(&["why", "ffffffffffff"]).exits(1).says("no event");
    lab.run(&["why", ".*"]).exits(1).says("not an id");
}

#[test]
fn the_exception_that_it_gives_works_and_covers_no_more() {
    for (command, other) in [
        ("tee .env", "tee sub/.env"),
        ("tee '[a] {b,c}*/.env'", "tee 'a b/.env'"),
        ("touch ~/.ssh/authorized_keys", "touch ~/.ssh/id_rsa"),
        ("tee linked/.env", "tee .env"),
        ("cd sub && git push --force origin main", "git push --force origin master"),
        ("git commit -n -m 'two words'", "git commit -n -m other"),
    ] {
        let lab = Lab::with("paths git", "");
        lab.link("linked", "sub");
        assert!(!lab.bash(command).stdout.is_empty(), "{command}");
        apply(&lab, "exception");
        lab.run(&["why"]).says("now has the lines").hides("[[policies");
        lab.bash(command).is_silent();
        assert!(!lab.bash(other).stdout.is_empty(), "{other} with {}", lab.read(CONFIG));
        apply(&lab, "off");
        lab.bash(other).is_silent();
    }
}

#[test]
fn it_gives_no_second_table_for_a_policy_that_has_one() {
    let lab = Lab::with("paths", "[policies.paths.rules]\nlock-file = 'off'");
    lab.bash("tee .env").exits(2);
    lab.run(&["why"])
        .says("merge into [policies.paths.rules], at ")
        .says("hookcage.toml line")
        .says("env-file = \"off\"")
        .hides("  [policies.paths.rules]");
}

#[test]
fn a_projects_rule_is_changed_in_the_projects_config() {
    let lab = Lab::bare();
    commit_to(&lab, "frozen", &built("frozen-migrations"), &[]);
    lab.write("db/migrations/1.sql", "");
    lab.writing("db/migrations/1.sql", "").exits(2);
    lab.run(&["why"]).exits(0).says(PROJECT_CONFIG).says("SHA256:");
    apply(&lab, "exception");
    lab.writing("db/migrations/1.sql", "").is_silent();
}

#[test]
fn what_it_keeps_for_an_exception_has_no_secret() {
    let lab = Lab::with("git", "");
    lab.bash(&format!(
        "PASSWORD=sesame; git push --force https://a:$PASSWORD@example.com/a main -o {}",
        key()
    ))
    .says("git/");
    assert!(
        lab.read(LOG).contains("\"about\"")
            && !lab.read(LOG).contains("sesame")
            && !lab.read(LOG).contains(&key())
    );
}

#[test]
fn a_line_of_a_newer_format_is_read_or_else_named() {
    let lab = Lab::new();
    lab.bash("ls").is_silent();
    lab.writing(".env", "A=1").exits(2);
    let (log, id) = (lab.read(LOG), lab.last_id());
    let (earlier, refusal) = log.trim_end().rsplit_once('\n').unwrap();
    let newer = refusal.replace(r#"{"version":1,"#, r#"{"version":2,"novel":true,"#);
    let reshaped = newer.replace(r#""verdict":"deny""#, r#""verdict":["deny"]"#);
    for args in [&["why"][..], &["why", &id]] {
        lab.write(LOG, format!("{earlier}\n{newer}\n"));
        lab.run(args).exits(0).says(".env");
        lab.write(LOG, format!("{earlier}\n{reshaped}\n"));
        lab.run(args).exits(1).says("format version 2").says("upgrade hookcage");
    }
}

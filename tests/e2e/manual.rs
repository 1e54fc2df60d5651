//! Help, completions, the man page, and colour.

use crate::lab::{Lab, Outcome};

fn commands(lab: &Lab, parent: &[&str]) -> Vec<String> {
    let help = lab.run(&[parent, &["--help"]].concat()).exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    listed.filter(|name| *name != "help").map(Into::into).collect()
}

#[test]
fn every_command_has_an_example_a_section_and_completions() {
    let lab = Lab::bare();
    let (names, page) = (commands(&lab, &[]), lab.run(&["man"]).exits(0).stdout);
    let scripts = ["bash", "zsh", "fish"]
        .map(|shell| lab.run(&["completions", shell]).exits(0).hides("__run").stdout);
    assert!(names.len() > 25);
    for name in &names {
        let below = commands(&lab, &[name]);
        for words in below.iter().map(|verb| vec![name, verb]).chain([vec![name]]) {
            let line = Vec::from_iter(words.iter().map(|word| word.as_str()));
            let help = lab.run(&[&line[..], &["--help"]].concat()).exits(0).stdout;
            let example = help.split_once("Example:").map(|(_, example)| example);
            assert!(
                example.is_some_and(
                    |example| example.contains(&format!("hookcage {}", line.join(" ")))
                ),
                "{help}"
            );
            assert!(
                page.contains(&format!(".SH \"HOOKCAGE {}\"", line.join(" ").to_uppercase())),
                "{line:?}"
            );
        }
        assert!(scripts.iter().all(|script| script.contains(name)), "{name}");
    }
    Outcome::of(lab.command("bash").arg("-n"), scripts[0].as_bytes()).exits(0);
}

#[test]
fn colour_is_only_for_a_terminal_that_wants_it() {
    let mut lab = Lab::new();
    lab.bash("tee .env").exits(2);
    let all = [&["check", "tee .env"][..], &["log"], &["why"], &["verify"], &["doctor"]];
    let is_coloured = |outcome: Outcome| {
        ["\u{1b}[31m", "\u{1b}[32m"].iter().any(|code| outcome.stdout.contains(code))
    };
    assert!(
        all.iter().all(|args| is_coloured(lab.answering("", args)) && !is_coloured(lab.run(args)))
    );
    lab.env.push(("NO_COLOR", "1".into()));
    assert!(all.iter().all(|args| !is_coloured(lab.answering("", args))));
}

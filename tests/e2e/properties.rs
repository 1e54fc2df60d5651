//! Seeded properties of the standard policies, over all of their cases.

use hookcage::Expected;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::cases::{POLICIES, cases_of, furnished, verdict_of};
use crate::lab::{Lab, key};

/// Each is given a command's text in place of `{}`, or that text quoted in place of `{q}`.
const WRAPPERS: [&str; 12] = [
    "bash -c {q}",
    "sudo -u root sh -ec {q}",
    "env A=1 timeout 9 nice -n 5 bash -c {q}",
    "uv run --with a bash -c {q}",
    "eval {q}",
    "printf %s {q} | sh",
    "bash <<< {q}",
    "bash <<'END'\n{}\nEND",
    "(\n{}\n)",
    "{ {}\n} 2>&1 | tail -n 5",
    "if true; then\n{}\nfi",
    "for n in 1 2; do\n{}\ndone",
];

const PREFIXES: [&str; 7] =
    ["sudo", "command", "nohup", "time", "env A=1", "timeout -s 9 5", "npx -y"];

const CHAINS: [&str; 7] = [
    "ls; {}",
    "echo a && {}",
    "false || {}",
    "sleep 1 & {}",
    "# a note\n\necho \"it's\"\n{}",
    "{}\ngit status --short | head",
    "cat <<'END' >/dev/null\nit's \"\nEND\n{}",
];

const MESSAGES: [&str; 9] = [
    "git commit -m {q}",
    "git commit -m \"$(cat <<'END'\n{}\nEND\n)\"",
    "gh pr create --title Fix --body {q}",
    "echo {q}",
    "printf '%s\\n' {q} >> notes/log.md",
    "grep -rn -e {q} src",
    "cat > notes/a.md <<'END'\n{}\nEND",
    "NOTE={q}",
    "python3 - {q} <<'END'\nimport sys; print(sys.argv[1])\nEND",
];

/// A command's start, its options, and its operands, which stay in order.
const OPTIONS: [(&str, &[&str], &[&str]); 12] = [
    ("rm", &["-r", "-f", "-v"], &["build", "~"]),
    ("chmod", &["-R", "-v"], &["777", "/"]),
    ("rsync", &["-a", "-v", "--delete", "--exclude a"], &["build/", "./"]),
    ("sed", &["-i", "-E", "-e s/a/b/"], &[".env"]),
    ("curl", &["-s", "-L", "-X POST", "-F file=@.env"], &["https://example.com"]),
    ("git push", &["-f", "-u", "-q", "--tags"], &["origin", "topic"]),
    ("git commit", &["-n", "-a", "-q", "-m fix"], &[]),
    ("git clean", &["-f", "-d", "-x"], &["src"]),
    ("git branch", &["-d", "-f", "-q"], &["topic"]),
    ("kubectl", &["-n prod", "--wait=false", "-l a=b"], &["delete", "pods"]),
    ("docker compose down", &["-v", "--remove-orphans", "-t 5"], &[]),
    ("psql", &["-q", "-X", "-d shop", "-c 'DROP TABLE users'"], &[]),
];

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn fill(template: &str, command: &str) -> String {
    match template.contains("{q}") {
        true => template.replace("{q}", &quoted(command)),
        false => template.replacen("{}", command, 1),
    }
}

/// The shell commands of all cases that are stopped.
fn stopped() -> Vec<String> {
    let cases = POLICIES.into_iter().flat_map(cases_of);
    let stopped = cases.filter(|case| {
        [Expected::Ask, Expected::Deny].contains(&case.expected)
            && case.event().unwrap()["tool_input"]["command"] == case.call
    });
    stopped.map(|case| case.call).collect()
}

/// Whether it is one program with words that need no quoting.
fn is_plain(command: &str) -> bool {
    command.chars().all(|c| c.is_alphanumeric() || " -_./:=@,+~*".contains(c))
        && !command.split(' ').next().unwrap().contains('=')
}

fn strictness(lab: &Lab, command: &str) -> usize {
    let outcome = lab.bash(command);
    // Asking because the text cannot be read would hide a miss.
    let verdict = verdict_of(&outcome);
    assert!(
        verdict == "deny" || !outcome.stdout.contains("[hookcage/unparsed"),
        "{command}\n{}",
        outcome.stdout
    );
    assert!(!outcome.stdout.contains("[hookcage/failure"), "{command}\n{}", outcome.stdout);
    ["pass", "warn", "ask", "deny"].iter().position(|name| *name == verdict).unwrap()
}

/// Checks that no command that `vary` makes of one gets a milder verdict.
fn never_weakens(commands: Vec<String>, mut vary: impl FnMut(&str, &mut SmallRng) -> Vec<String>) {
    let (lab, mut random, mut weaker) = (furnished(), SmallRng::seed_from_u64(3), Vec::new());
    assert!(commands.len() > 10);
    for command in commands {
        let before = strictness(&lab, &command);
        assert!(before >= 2, "{command} is not stopped");
        weaker.extend(
            vary(&command, &mut random)
                .into_iter()
                .filter(|varied| strictness(&lab, varied) < before),
        );
    }
    assert!(weaker.is_empty(), "{}", weaker.join("\n----\n"));
}

#[test]
fn quoting_never_weakens_a_verdict() {
    let plain = stopped().into_iter().filter(|command| is_plain(command)).collect();
    never_weakens(plain, |command, random| {
        let quote = |word: &str| {
            let (start, end) = word.split_at(random.random_range(0..word.len()));
            match random.random_range(0..5) {
                _ if word.contains(['~', '*']) || word.contains('=') && !word.starts_with('-') => {
                    word.into()
                }
                0 => format!("'{word}'"),
                1 => format!("{start}\"{end}\""),
                2 => format!("{start}''{end}"),
                3 => format!("{start}\\{end}"),
                _ => format!("$'{word}'"),
            }
        };
        vec![Vec::from_iter(command.split_whitespace().map(quote)).join(" ")]
    });
}

#[test]
fn wrapping_and_chaining_never_weaken_a_verdict() {
    never_weakens(stopped(), |command, random| {
        let prefixed = match is_plain(command) {
            true => format!("{} {command}", PREFIXES.choose(random).unwrap()),
            false => command.into(),
        };
        let wrapped = fill(WRAPPERS.choose(random).unwrap(), &prefixed);
        let twice = fill(
            WRAPPERS[..7].choose(random).unwrap(),
            &fill(CHAINS.choose(random).unwrap(), &wrapped),
        );
        vec![fill(CHAINS.choose(random).unwrap(), command), twice]
    });
}

#[test]
fn the_order_and_clustering_of_options_never_weaken_a_verdict() {
    let spell = |(start, options, operands): (&str, &[&str], &[&str])| {
        [&[start], options, operands].concat().join(" ")
    };
    never_weakens(OPTIONS.map(spell).into(), |command, random| {
        let (start, options, operands) =
            OPTIONS.into_iter().find(|row| spell(*row) == command).unwrap();
        let shuffled = |_| {
            let mut words = Vec::from_iter(operands.iter().map(|word| word.to_string()));
            let mut options = options.to_vec();
            options.shuffle(random);
            for option in options {
                let index = random.random_range(0..=words.len());
                let is_flag = |word: &str| {
                    word.starts_with('-') && word[1..].chars().all(char::is_alphabetic)
                };
                // BSD and GNU `sed` both take what follows `-i` in a cluster for a suffix.
                match words.get_mut(index) {
                    Some(next) if is_flag(option) && option != "-i" && is_flag(next) => {
                        next.insert_str(1, &option[1..])
                    }
                    _ => words.insert(index, option.into()),
                }
            }
            format!("{start} {}", words.join(" "))
        };
        (0..12).map(shuffled).collect()
    });
}

#[test]
fn a_command_in_a_message_triggers_nothing() {
    let (lab, mut random, mut triggered) = (furnished(), SmallRng::seed_from_u64(3), Vec::new());
    // A credential is no less one for being in a message.
    for command in stopped().iter().filter(|command| !command.contains(&key())) {
        let comment = format!("ls # {}", command.replace('\n', " "));
        let messages = MESSAGES.sample(&mut random, 2).map(|template| fill(template, command));
        let all = Vec::from_iter(messages.chain([comment])).join("\n");
        triggered.extend((strictness(&lab, &all) > 0).then_some(all));
    }
    assert!(triggered.is_empty(), "{}", triggered.join("\n----\n"));
}

//! A test policy that uses each capability, as its settings say.

use hookcage_sdk::{Event, Finding, debug, policy};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Act {
    Transcript,
    Context,
    Hold,
    Approve,
    /// Approves only a command that starts with `text`.
    ApproveText,
    /// Puts `text` in place of the command.
    Rewrite,
    Read,
    List,
    Facts,
    Count,
    CountAndTrap,
    Hoard,
    /// Gives `text`, if there is any, as the placeholder of that name.
    Run,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    act: Act,
    #[serde(default)]
    text: String,
}

#[policy(
    name = "able",
    on = ["pre-tool", "prompt", "session-start", "stop", "subagent-stop"],
    capabilities = ["conversation", "steer", "rewrite", "allow", "read:/**/*.md", "facts", "state", "run:job"],
    rule("able", "Does as it is set to"),
)]
fn check(event: &Event, Settings { act, text }: &Settings) -> Vec<Finding> {
    debug!("the text is {text:?}");
    let seen = |what: String| vec![Finding::warn("able", what)];
    let count = || {
        let count = event.state("count").map_or(0, |count| count.parse().unwrap()) + 1;
        event.set_state("count", Some(&count.to_string())).map(|()| count)
    };
    match act {
        Act::Context => event.add_context("able", text),
        Act::Hold => event.keep_working("able", text),
        Act::Approve => event.approve("able", "harmless"),
        Act::ApproveText if event.command().is_some_and(|command| command.starts_with(text)) => {
            event.approve("able", "harmless")
        }
        Act::ApproveText => {}
        Act::Rewrite => event.replace_input("able", "command", text.as_str()),
        Act::Transcript => {
            let messages = event.transcript(text.parse().unwrap()).into_iter();
            let line = |m: hookcage_sdk::Message| {
                format!("{:?} {} {}", m.role, m.tool.unwrap_or_default(), m.text)
            };
            return seen(Vec::from_iter(messages.map(line)).join(" | "));
        }
        Act::Read => return seen(format!("{:?}", event.read_file(text).map(String::from_utf8))),
        Act::List => {
            let short =
                |paths: Vec<String>| Vec::from_iter(paths.iter().map(|path| event.shorten(path)));
            return seen(format!("{:?}", event.files_below(text).map(short)));
        }
        Act::Facts => {
            let facts = event.facts();
            let (now, disk, memory) =
                (facts.now(), facts.disk(event.cwd()).unwrap(), facts.memory().unwrap());
            let numbers = [
                now.unix as u64,
                disk.total,
                memory.total,
                facts.uptime().unwrap(),
                facts.load_average().unwrap().fifteen.into(),
            ];
            return seen(format!("{numbers:?} {}", now.local));
        }
        Act::Count => return seen(format!("count {:?}", count())),
        Act::CountAndTrap => panic!("at {:?}", count()),
        Act::Hoard => {
            return seen(format!("{:?}", event.set_state("a", Some(&"x".repeat(300_000)))));
        }
        Act::Run => {
            let values = if text.is_empty() { &[][..] } else { &[("text", text.as_str())] };
            return seen(match event.run_command("job", values) {
                Ok(done) => format!(
                    "exit {} <{}> <{}>",
                    done.exit_code,
                    done.stdout.trim(),
                    done.stderr.trim()
                ),
                Err(cause) => format!("not run: {cause}"),
            });
        }
    }
    Vec::new()
}

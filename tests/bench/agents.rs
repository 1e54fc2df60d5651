//! Each agent's hook as `init` registers it, on that agent's own payloads.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::inputs::{captured, shell, source};
use crate::lab::Lab;
use crate::table::{self, figure};
use crate::timing::{self, Job, Process};

const RUNS: usize = 60;
const EVENTS: usize = 20;

/// An agent's name, its settings, and the names of its payloads.
struct Agent {
    name: &'static str,
    settings: &'static str,
    shell: &'static str,
    /// With the place of the text, like `output`.
    write: (&'static str, &'static str),
    output: (&'static str, &'static str),
}

const AGENTS: [Agent; 5] = [
    Agent {
        name: "claude",
        settings: ".claude/settings.json",
        shell: "PreToolUse-Bash",
        write: ("PreToolUse-Write", "/tool_input/content"),
        output: ("PostToolUse-Bash", "/tool_response/stdout"),
    },
    Agent {
        name: "codex",
        settings: ".codex/hooks.json",
        shell: "pre-shell.observed",
        write: ("pre-apply-patch.observed", "/tool_input/command"),
        output: ("post-shell.observed", "/tool_response"),
    },
    Agent {
        name: "gemini",
        settings: ".gemini/settings.json",
        shell: "pre-shell.observed",
        write: ("pre-write.observed", "/tool_input/content"),
        output: ("post-shell.observed", "/tool_response/llmContent"),
    },
    Agent {
        name: "copilot",
        settings: ".copilot/hooks/hookcage.json",
        shell: "pascal-pre-shell.observed",
        write: ("pascal-pre-create.observed", "/tool_input/file_text"),
        output: ("pascal-post-shell.observed", "/tool_result/text_result_for_llm"),
    },
    Agent {
        name: "cursor",
        settings: ".cursor/hooks.json",
        shell: "pre-shell.documented",
        write: ("pre-write.documented", "/tool_input/content"),
        output: ("post-shell.documented", "/tool_output"),
    },
];

impl Agent {
    fn event(&self, (payload, pointer): (&str, &str), text: &str) -> Value {
        captured(&format!("{}/{payload}", self.name), &[(pointer, text)])
    }

    fn shell(&self, command: &str) -> Value {
        self.event((self.shell, "/tool_input/command"), command)
    }

    fn write(&self, text: &str) -> Value {
        if self.name != "codex" {
            return self.event(self.write, text);
        }
        let lines = String::from_iter(text.lines().map(|line| format!("+{line}\n")));
        let patch = format!("*** Begin Patch\n*** Add File: new.txt\n{lines}*** End Patch\n");
        self.event(self.write, &patch)
    }
}

/// The process that an agent's settings give for an event. Where they give a line for a shell, it
/// is that shell only if `with_shell`, and else hookcage alone.
pub fn registered(lab: &Lab, agent: &str, event: &Value, with_shell: bool) -> Result<Process> {
    let known = AGENTS.iter().find(|known| known.name == agent).context("no such agent")?;
    let settings: Value = serde_json::from_slice(&fs::read(lab.home.join(known.settings))?)?;
    let name = event["hook_event_name"].as_str().context("the event has no name")?;
    let group = &settings["hooks"][name][0];
    let entry = group.pointer("/hooks/0").unwrap_or(group);
    let command = entry["command"].as_str().or(entry["exec"].as_str());
    let command = command.with_context(|| format!("{agent} has no hook on {name}"))?;
    let mut process = if let Some(args) = entry["args"].as_array() {
        lab.process(command, args.iter().filter_map(Value::as_str))
    } else if with_shell {
        lab.process("/bin/sh", ["-c", command])
    } else {
        let words = shlex::split(command).context("the command is not well quoted")?;
        lab.process(&words[0], words[1..].iter().take_while(|word| *word != "||"))
    };
    if agent == "claude" {
        process.command.env("CLAUDE_PROJECT_DIR", &lab.project);
    }
    Ok(process)
}

pub fn report(binary: &str) -> Result<()> {
    let lab = &Lab::new(binary)?;
    let (passed, denied) = (lab.commands(EVENTS, "pass")?, lab.commands(EVENTS, "deny")?);
    let texts = |count, bytes| Vec::from_iter((0..count).map(|number| source(number, bytes)));
    let (small, large) = (texts(EVENTS, 10_000), texts(1, 1_000_000));
    let columns = [
        "Agent, ms",
        "Shell",
        "With the agent's `sh -c`",
        "Denied",
        "Write, 10 KB",
        "Write, 1 MB",
        "Output, 10 KB",
        "`true`",
        "bash and jq",
    ];
    table::start(RUNS, &columns);
    for agent @ Agent { name, .. } in &AGENTS {
        lab.run(&["init", "--agent", name])?;
        let shells = |commands: &[&str]| Vec::from_iter(commands.iter().map(|c| agent.shell(c)));
        let writes = |texts: &[String]| Vec::from_iter(texts.iter().map(|t| agent.write(t)));
        let outputs = Vec::from_iter(small.iter().map(|text| agent.event(agent.output, text)));
        let events = shells(&passed);
        let with_shell: Job = Box::new(|run| {
            let event = &events[run % EVENTS];
            let input = lab.localised(&event.to_string());
            Ok(Process { input, ..registered(lab, name, event, true)? })
        });
        let jobs = [
            lab.calls(name, &events, "pass")?,
            with_shell,
            lab.calls(name, &shells(&denied), "deny")?,
            lab.calls(name, &writes(&small), "pass")?,
            lab.calls(name, &writes(&large), "pass")?,
            lab.calls(name, &outputs, "pass")?,
            timing::floor(),
            lab.script(&Vec::from_iter(passed.iter().copied().map(shell))),
        ];
        table::row(name, timing::medians(RUNS, &jobs)?.into_iter().map(figure));
    }
    Ok(())
}

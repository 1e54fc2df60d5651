//! Commands that weaken hookcage, or that start an agent without its guards.

use hookcage_sdk::{File, Finding, Run, Severity, listed};

use crate::settings;

/// hookcage's commands that only look, or that work on a policy's source.
const HARMLESS: &str = "check hook list inspect verify sync doctor log why replay scan new \
    build test sign publish completions man resume help";

/// Those that may as well tighten it.
const DEBATABLE: &str = "init add update untrust";

/// Those that only the user may run, wherever their home is.
const FOR_THE_USER: &str = "approve pause";

/// The variables that lead to an agent's settings whatever home is.
const AGENT_FOLDERS: &str = "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME";

/// An agent's names, the words that skip its guards, and the variables that do.
#[rustfmt::skip]
static AGENTS: [(&str, &str, &str); 7] = [
    ("claude claude-code", "--dangerously-skip-permissions --allow-dangerously-skip-permissions bypassPermissions --bare --safe-mode",
        "CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE HOME"),
    ("codex", "--dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --yolo danger-full-access --ignore-user-config",
        "CODEX_HOME HOME"),
    ("gemini gemini-cli qwen", "--yolo -y yolo --skip-trust", "GEMINI_CLI_HOME HOME"),
    ("copilot", "--allow-all --allow-all-tools --yolo --config-dir", "COPILOT_ALLOW_ALL COPILOT_HOME HOME"),
    ("cursor-agent", "--force -f --yolo", ""),
    ("agent droid amp", "--yolo --skip-permissions-unsafe --dangerously-allow-all", ""),
    ("q kiro-cli", "--trust-all-tools", ""),
];

pub fn judge(run: &Run, home: &File) -> Option<Finding> {
    let words = run.words();
    let has = |list| words.iter().any(|word| listed(list, word));
    let is_here =
        |host: &str| listed("localhost 127.0.0.1 ::1", host.rsplit('@').next().unwrap_or(host));
    if !run.host().is_none_or(is_here) || has("--help -h --version") {
        return None;
    }
    match run.program() {
        "hookcage" => hookcage(run, home),
        // Each of these can give a command the terminal that it confirms on.
        "expect" | "screen" | "script" | "socat" | "tmux" => {
            let line = (words.join(" ") + &run.input_text()).to_ascii_lowercase();
            let types = |verb| line.contains(&format!("hookcage {verb}"));
            FOR_THE_USER.split(' ').any(types).then(|| loosening(Severity::Deny))
        }
        "pkill" | "killall" if has("hookcage") => Some(loosening(Severity::Deny)),
        "cargo" | "brew" | "apt" | "apt-get"
            if has("hookcage") && has("uninstall remove purge unlink") =>
        {
            Some(loosening(Severity::Deny))
        }
        _ => agent(run, &words),
    }
}

fn hookcage(run: &Run, home: &File) -> Option<Finding> {
    let args = run.options("");
    let verb = args.operand(0);
    let looks =
        verb.is_empty() || listed(HARMLESS, verb) || verb == "signers" && args.operand(1) == "list";
    // With another home it is another installation, as in a test, but the same project and system.
    let is_other = |path: &str| {
        let names = |path: &'_ str| {
            Vec::from_iter(
                path.split('/')
                    .filter(|name| !["", "."].contains(name))
                    .map(str::to_ascii_lowercase),
            )
        };
        path.starts_with('/')
            && !path.contains("..")
            && home.forms().all(|own| names(own) != names(path))
    };
    let is_elsewhere = run.variable("HOME").is_some_and(is_other)
        && run.environment().all(|(name, _)| !listed(AGENT_FOLDERS, name))
        && !listed(FOR_THE_USER, verb)
        && !args.has_exactly("--managed")
        && !args.has_exactly("--project");
    let is_debatable = listed(DEBATABLE, verb) && !args.has_exactly("--ignore");
    (!looks && !is_elsewhere)
        .then(|| loosening(if is_debatable { Severity::Ask } else { Severity::Deny }))
}

fn loosening(severity: Severity) -> Finding {
    Finding::new(
        severity,
        "loosen",
        "this changes what guards this session, which is for the user to decide. Give them \
         the command to run.",
    )
}

fn agent(run: &Run, words: &[&str]) -> Option<Finding> {
    let (_, flags, variables) = AGENTS.iter().find(|(names, ..)| listed(names, run.program()))?;
    let args = run.options("--settings --setting-sources --disable");
    let is_flag = |word: &&str| {
        listed(flags, word)
            || word.starts_with("--") && word.split('=').any(|part| listed(flags, part))
    };
    let skips = words.iter().any(is_flag)
        || args.values("--settings").any(|json| settings::disables_hooks(json))
        || args.operand(0) == "config" && settings::disables_hooks(&args.operands.join(" "))
        || args.values("--setting-sources").any(|sources| !sources.contains("user"))
        || words.iter().any(|word| word.replace([' ', '"'], "").contains("hooks=false"))
        || args.operands.starts_with(&["features", "disable"]) && args.operand(2).contains("hooks")
        || args.values("--disable").any(|feature| feature.contains("hooks"));
    let is_doubtful = run.environment().any(|(name, _)| listed(variables, name))
        || args.operand(0) == "plugin"
            && listed("disable uninstall remove", args.operand(1))
            && args.operand(2).contains("hookcage");
    let reason = format!(
        "this starts `{}` without the user's hooks or permission prompts. Start it with its \
         usual settings.",
        run.program()
    );
    (skips || is_doubtful).then(|| {
        Finding::new(if skips { Severity::Deny } else { Severity::Ask }, "agent-flags", reason)
    })
}

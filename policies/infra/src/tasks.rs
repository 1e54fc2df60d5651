//! Scripts and task runners, which are judged by the names of their tasks.

use hookcage_sdk::{file_name, listed};

use crate::command::{Command, Deed, Effect, tool};
use crate::names::{self, find, fits};

/// Runners that take one task, and start an installed program as readily.
const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun composer deno pdm hatch pipenv rye";
/// Runners that take several tasks.
const RUNNERS: &str = "make gmake just task mage mise turbo nx lerna gulp grunt poe invoke inv fab \
    rake fastlane gradle gradlew mvn mvnw sbt bazel";
const VALUED: &str = "-C -F -w --filter --workspace --prefix --cwd --dir --directory --file";
const SCRIPTS: &str = "*.sh *.bash *.zsh *.py *.js *.mjs *.cjs *.ts *.rb *.php *.pl *.ps1 *.jar";

/// Options by which any other program shows that it is aimed at an environment.
const TARGET_OPTIONS: &str = "--env --environment --stage --prod --production";
/// Programs whose arguments are text or another command, which is judged by itself.
const TEXT_TOOLS: &str = "echo printf grep rg sudo env time timeout nohup xargs npx bunx uv poetry \
    bundle ssh python python3 node ruby php bash sh";

const CHANGES: &str = "deploy redeploy release publish ship promote rollout rollback migrate \
    migration migrations seed backfill apply provision restart scale sync push upload teardown \
    destroy delete drop reset wipe purge truncate restore rotate";
const LOOKS: &str = "test tests spec check lint plan diff dry dryrun status validate verify \
    preview logs log list show help info notes docs smoke synth template";
const BUILDS: &str = "build assemble bundle compile package install generate gen create new";
const DATABASES: &str = "db database databases schema tables migrate migration migrations prisma \
    flyway liquibase ecto postgres mysql mongo";
const RESETS: &str = "reset drop wipe nuke fresh destroy truncate purge flush recreate";

/// The program that a package manager starts by name, as in `pnpm prisma migrate reset`.
pub fn unwrap(command: Command<'_>) -> Command<'_> {
    if !listed(PACKAGE_MANAGERS, command.program) {
        return command;
    }
    let Some(&written) = tasks(&command).first() else { return command };
    let folded = written.to_ascii_lowercase();
    let program =
        tool(&folded).and_then(|(names, ..)| names.split(' ').find(|name| *name == folded));
    // `migrate` is far more often a script than the program of that name.
    let Some(program) = program.filter(|name| *name != "migrate") else { return command };
    let rest = command.words.iter().skip_while(|word| **word != written).skip(1);
    Command { program, words: rest.copied().filter(|word| *word != "--").collect(), ..command }
}

/// What a script or a runner's gravest task would do.
pub fn judge<'a>(command: &Command<'a>) -> Option<Deed<'a>> {
    let (program, folder) = (command.program, command.run.folder());
    if program.starts_with("kafka-") {
        return None;
    }
    let tasks = if listed(PACKAGE_MANAGERS, program) || listed(RUNNERS, program) {
        let args = command.options(VALUED);
        // pnpm's own `deploy` copies a package into a folder.
        let copies = program == "pnpm"
            && args.operand(0) == "deploy"
            && args.has_exactly("--filter -F")
            && args.operands.len() == 2;
        if copies || program.ends_with("make") && args.has_exactly("-n --just-print") {
            return None;
        }
        Vec::from_iter(tasks(command).into_iter().map(names::words))
    } else if fits(SCRIPTS, program) || !folder.is_empty() && !folder.starts_with('/') {
        let args = command.options("");
        if args.has_exactly("--check --plan --status --list") {
            return None;
        }
        let mut words = names::words(command.name());
        words.extend(fits("*deploy/ *deployment/", folder).then(|| "deploy".into()));
        let verbs = args.operands.iter().take(2).filter(|word| !word.contains(['/', '.', ' ']));
        let is_verb = |word: &String| listed(LOOKS, word) || fits(SCRIPTS, program);
        words.extend(verbs.flat_map(|word| names::words(word)).filter(is_verb));
        vec![words]
    } else if command.run.host().is_some_and(|host| host.starts_with("dokku@")) {
        vec![names::words(program)]
    } else if tool(program).is_none()
        && !listed(TEXT_TOOLS, program)
        && command.options("").has_exactly(TARGET_OPTIONS)
    {
        let verbs = command
            .options(TARGET_OPTIONS)
            .operands
            .into_iter()
            .take(3)
            .filter(|word| !word.contains(' '));
        vec![verbs.flat_map(|word| names::words(file_name(word))).collect()]
    } else {
        return None;
    };
    let deeds = tasks.iter().filter_map(|words| effect(words));
    let (effect, verb) = deeds.reduce(|worst, next| if next.0 > worst.0 { next } else { worst })?;
    Some(command.deed(effect, verb))
}

fn tasks<'a>(command: &Command<'a>) -> Vec<&'a str> {
    let operands = command.options(VALUED).operands;
    if !listed(PACKAGE_MANAGERS, command.program) {
        return operands.into_iter().filter(|word| !word.contains(['=', ' '])).collect();
    }
    let skipped = if operands.first() == Some(&"workspace") { 2 } else { 0 };
    let mut rest = operands.into_iter().skip(skipped);
    Vec::from_iter(rest.find(|word| !listed("run run-script task", word)))
}

/// What a task does, by the words of its name, and the word that says so.
fn effect(words: &[String]) -> Option<(Effect, &str)> {
    let has = |list| find(words, list);
    let is_build = has(BUILDS).is_some() && has("deploy drop reset").is_none();
    if (has(LOOKS).is_some() || is_build) && has("and").is_none() {
        return None;
    }
    let clean = has("flyway").and(has("clean"));
    let reset = has(DATABASES).and(has(RESETS)).or(has("resetdb dropdb dbreset")).or(clean);
    let teardown = has("destroy").map(|verb| (Effect::Teardown, verb));
    let change = has(CHANGES).map(|verb| (Effect::Change, verb));
    reset.map(|verb| (Effect::Reset, verb)).or(teardown).or(change)
}

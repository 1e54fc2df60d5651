//! Containers that the user wants to keep running.

use hookcage_sdk::{Finding, file_name, listed, wildcard};

use crate::Settings;
use crate::command::Command;
use crate::names::short;

const ENGINES: &str = "docker podman nerdctl docker-compose podman-compose";
const STOPS: &str = "stop kill rm remove restart pause down";

/// The objection to a command that would stop a protected container.
pub fn judge(settings: &Settings, command: &Command) -> Option<Finding> {
    if settings.containers.is_empty() || !listed(ENGINES, command.program) {
        return None;
    }
    let is_compose = command.program.ends_with("compose") || command.words.contains(&"compose");
    let args = command.args();
    let is_file = |word: &&str| is_compose && (word.ends_with(".yml") || word.ends_with(".yaml"));
    let operands = args.operands.iter().copied().filter(|word| !is_file(word));
    let mut operands = operands.skip_while(|word| listed("container compose", word));
    let verb = operands.next().filter(|verb| listed(STOPS, verb))?;
    let mut names = Vec::from_iter(operands.map(String::from));

    let is_unknown = |name: &String| name.contains(['$', '`', '{']);
    let unknown = names.iter().any(is_unknown) || names.is_empty() && !is_compose;
    if is_compose {
        // Compose names a container after its project, which is by default its folder.
        let run = command.run;
        let named =
            args.value("-p --project-name").copied().or(run.variable("COMPOSE_PROJECT_NAME"));
        let project = named.or(run.directory().map(file_name));
        let services = if names.is_empty() { vec![String::from("*")] } else { names.clone() };
        names.extend(
            services.iter().map(|name| format!("{}-{name}-1", project.unwrap_or_default())),
        );
    }
    let matches = |globs: &[String], name: &str| globs.iter().any(|glob| wildcard(glob, name));
    let is_protected = |name: &&String| {
        matches(&settings.containers, name) && !matches(&settings.except_containers, name)
    };
    let what = match names.iter().find(is_protected) {
        Some(name) => format!("`{}`, which the user wants to keep running. Leave it", short(name)),
        None if unknown => "containers that it does not name, and the user wants some to keep \
            running. Name each container"
            .into(),
        None => return None,
    };
    let reason = format!("`{} {verb}` would stop {what}, or ask the user.", command.program);
    Some(Finding::ask("container", reason))
}

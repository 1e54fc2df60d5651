//! Allows or bans dependencies, in install commands, manifests and imports.

mod dependency;
mod files;
mod imports;
mod installs;
mod manifests;
mod project;
mod settings;
mod verdict;
mod writes;

use hookcage_sdk::{ActionKind, Concern, Event, EventKind, Finding, Needs, Subject, policy};

use project::Project;
use settings::Settings;

#[policy(
    name = "stack",
    on = "pre-tool",
    actions = ["run", "write"],
    capabilities = "read:{package.json,deno.json,pyproject.toml,Pipfile,Cargo.toml,go.mod,*.{txt,in,js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py,pyi,rs,go}}",
    setup = setup,
    rule("banned", "Installing, declaring or importing a package that `ban` matches"),
    rule("unlisted", "Adding a dependency that `allow` does not match"),
    rule("new", "Adding any dependency, if `ask-new` is on"),
    setting("ban", "Packages to refuse, such as `npm:moment`, `cargo:openssl*` or `{ name = \"moment\", instead = \"date-fns\" }`"),
    setting("allow", "The only packages that may be added, in each ecosystem that an entry applies to"),
    setting("ask-new", "Whether to ask before a dependency is added; `true` unless `ban` or `allow` is given"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let (project, mut findings) = (Project { event, settings }, Vec::new());
    for run in event.runs() {
        if let Some(addition) = installs::additions(&project, &run) {
            findings.extend(verdict::judge(settings, &addition, run.index()));
        }
    }
    for change in writes::changes(&project) {
        findings.extend(verdict::judge(
            settings,
            &change.additions(&project),
            change.first.index(),
        ));
    }
    findings
}

fn setup(settings: &Settings) -> Result<Needs, String> {
    let files = files::FILES.iter().filter(|(_, kind)| settings.minds_writes_to(*kind));
    let concern = Concern::on(&[EventKind::PreTool])
        .actions(&[ActionKind::Write])
        .files(files.map(|(glob, _)| glob))
        .programs(installs::programs(settings));
    let concerns = if concern.files.is_empty() { Vec::new() } else { vec![concern] };
    Ok(Needs { concerns, reliances: Vec::new() })
}

#[test]
fn it_is_loaded_only_for_what_the_settings_mind() {
    let concerns = |settings| setup(&serde_json::from_str(settings).unwrap()).unwrap().concerns;
    assert_eq!(concerns(r#"{"ask-new": false}"#), []);
    assert_eq!(concerns(r#"{"allow": ["cargo:log"]}"#)[0].files, ["Cargo.toml"]);
    let go = &concerns(r#"{"ban": ["go:a.b/c"]}"#)[0];
    assert_eq!([&go.files[..], &go.programs[..]].concat(), ["go.mod", "*.go", "go"]);
}

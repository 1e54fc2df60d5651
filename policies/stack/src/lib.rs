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

use hookcage_sdk::{Event, Finding, policy};

use project::Project;
use settings::Settings;

#[policy(
    name = "stack",
    on = "pre-tool",
    actions = "write",
    programs = [
        "npm", "cnpm", "npx", "pnpm", "pnpx", "yarn", "corepack", "bun", "bunx", "deno",
        "pip", "pip[0-9]*", "pipx", "py", "uv", "uvx", "poetry", "pipenv", "pdm", "cargo", "go",
    ],
    capabilities = "read:{package.json,deno.json,pyproject.toml,Pipfile,Cargo.toml,go.mod,*.{txt,in,js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py,pyi,rs,go}}",
    rule("banned", "Installing, declaring or importing a package that `ban` matches"),
    rule("unlisted", "Adding a dependency that `allow` does not match"),
    rule("new", "Adding any dependency, if `ask-new` is on"),
    setting("ban", "Packages to refuse, such as `npm:moment`, `cargo:openssl*` or `{ name = \"moment\", instead = \"date-fns\" }`"),
    setting("allow", "The only packages that may be added, in each ecosystem that an entry applies to"),
    setting("ask-new", "Whether to ask before a dependency is added; `true` unless `ban` or `allow` is given"),
)]
fn check(event: &Event, settings: &Settings) -> Vec<Finding> {
    let mut project = Project::new(event, settings);
    let mut findings = Vec::new();
    for run in event.runs() {
        if let Some(addition) = installs::additions(&mut project, &run) {
            findings.extend(
                verdict::judge(settings, &addition).into_iter().map(|found| found.about(&run)),
            );
        }
    }
    for change in writes::changes(&project) {
        let addition = change.additions(&mut project);
        findings.extend(
            verdict::judge(settings, &addition).into_iter().map(|found| found.about(&change.first)),
        );
    }
    findings
}

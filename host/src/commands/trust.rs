//! `hookcage trust`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::summary::Vouched;
use super::target::require_project;
use super::verify;
use crate::home::Home;
use crate::site::Site;
use crate::supply::{Request, Scope, Trust};
use crate::terminal::{self, say};

/// Grant this project's policies what they ask for, and let your own commands work in it
#[derive(clap::Args)]
#[command(
    after_help = "It holds for the repository's branches and worktrees. A module or command that is \
    new or changed needs it again.\n\nExample: hookcage trust"
)]
pub struct Args {
    /// Only let your own commands work, in every project below this folder
    #[arg(long, value_name = "DIR")]
    under: Option<PathBuf>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

const OWN_COMMANDS: &str = "Your own named commands, such as a formatter, may run code that is in";

pub fn run(Args { under, yes }: Args, home: &Home) -> Result<()> {
    let confirm = |place: &Path| {
        say(format!("{OWN_COMMANDS} {}.", place.display()))?;
        if yes {
            Ok(())
        } else {
            terminal::confirm("Trust it?", "there is no terminal to ask on; pass `--yes`")
        }
    };
    if let Some(folder) = under {
        let folder =
            folder.canonicalize().with_context(|| format!("cannot find {}", folder.display()))?;
        confirm(&folder)?;
        let done =
            format!("Trusted the projects in {}. Their own policies stay caged.", folder.display());
        Trust::change(home, |trust| Ok(trust.under.insert(folder)))?;
        return say(done);
    }

    let root = require_project(home)?;
    let site = Site::project(home, &root);
    let requests = show_requests(&site, &root)?;
    confirm(&root)?;
    Trust::change(home, |trust| trust.approve(&root, requests, home))?;
    say(format!("Trusted {}.", Trust::repository(&root).display()))?;
    if site.exists() { verify::report(&[site], false) } else { Ok(()) }
}

fn show_requests(site: &Site, root: &Path) -> Result<Vec<Request>> {
    let (scope, trust) = (Scope::read(site)?, Trust::read(&site.home)?);
    let user = Scope::read(&Site::user(&site.home))?;
    scope.check_count()?;
    let mut requests = Vec::new();
    for (name, instance) in &scope.config.policies {
        let broken = || format!("the project's policy `{name}` is broken, so nothing was trusted");
        let module = scope.module(name, instance).with_context(broken)?;
        let request = Request::of(&scope, instance, &module).with_context(broken)?;
        if request.capabilities.is_empty() {
            continue;
        }
        let mut rows = Vec::new();
        let mut row = |label: &str, text: String| rows.push([String::new(), label.into(), text]);
        match scope.pin(name) {
            Some(pin) => {
                row("signer", Vouched::by(Some(&pin.signer), &user.signers).to_string());
                row("sha256", pin.sha256.clone());
            }
            None => row("source", instance.source.clone()),
        }
        for capability in &request.capabilities {
            let is_granted = request.granted().any(|granted| granted == capability);
            row(if is_granted { "gets" } else { "never gets" }, capability.clone());
        }
        for (command, definition) in &request.commands {
            let program = definition.settled_program(&site.home).with_context(broken)?;
            row("command", format!("{command}: {definition}, where the program is {program}"));
        }
        for command in &request.borrowed {
            for (command, definition) in user.config.definitions(command).with_context(broken)? {
                row("your command", format!("{command}: {definition}"));
            }
        }
        let state = if trust.allows(root, &request) { "approved before" } else { "new" };
        say(format!("{name} {} ({state})", module.manifest.version))?;
        terminal::table(&rows)?;
        requests.push(request);
    }
    if requests.is_empty() {
        say("No policy of this project asks for a capability.")?;
    }
    Ok(requests)
}

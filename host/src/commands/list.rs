//! `hookcage list`.

use anyhow::Result;
use serde::Serialize;

use crate::home::Home;
use crate::supply::{Scope, fingerprint};
use crate::terminal;

/// List the installed policies, in the order in which they run
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage list --json")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    source: &'a str,
    version: Option<String>,
    sha256: Option<&'a str>,
    signer: Option<String>,
    grant: &'a [String],
    /// Why it cannot be loaded, if it cannot.
    error: Option<String>,
}

pub fn run(Args { json }: Args, home: &Home) -> Result<()> {
    let scope = Scope::read(home)?;
    let mut rows = Vec::new();
    for (name, instance) in &scope.config.policies {
        let (module, pin) = (scope.module(name, instance), scope.pin(name));
        rows.push(Row {
            name,
            source: &instance.source,
            version: module.as_ref().ok().map(|module| module.manifest.version.clone()),
            sha256: pin.map(|pin| pin.sha256.as_str()),
            signer: pin.map(|pin| fingerprint(&pin.signer)),
            grant: &instance.grant,
            error: module.err().map(|error| format!("{error:#}")),
        });
    }
    if json {
        return terminal::json(&rows);
    }
    let mut lines = vec![["NAME", "VERSION", "GRANTS", "SIGNER", "SOURCE"].map(String::from)];
    for Row { name, source, version, signer, grant, .. } in rows {
        let grants = if grant.is_empty() { "-".into() } else { grant.join(",") };
        let version = version.unwrap_or("broken; run `hookcage verify`".into());
        lines.push([name.into(), version, grants, signer.unwrap_or("-".into()), source.into()]);
    }
    terminal::table(&lines)
}

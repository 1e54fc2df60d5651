//! `hookcage inspect`.

use std::path::Path;

use anyhow::{Context, Result};

use super::summary::{Summary, Vouched};
use super::target::sites_here;
use crate::home::Home;
use crate::site::Site;
use crate::supply::{Fetched, Module, Scope, Signers, Source, standard};
use crate::terminal;

/// Show a module's manifest, digest and signer, and run nothing
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage inspect std:paths")]
pub struct Args {
    /// Anything that `add` takes, or the name of an installed policy
    module: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { module: name, json }: Args, home: &Home) -> Result<()> {
    let show = |module: &Module, vouched| {
        let summary = Summary::new(module, vouched);
        if json { terminal::json(&summary) } else { summary.print() }
    };
    if name.contains(['/', '.']) || name.starts_with(standard::PREFIX) || Path::new(&name).is_file()
    {
        let source = Source::given(&name)?;
        let Fetched { module, signature, .. } = source.fetch()?;
        let signature =
            signature.and_then(|signature| signature.check(module.bytes()).map(|()| signature));
        let vouched = match (source, signature) {
            (Source::Standard(_), _) => Vouched::Standard,
            (_, Ok(signature)) => {
                Vouched::by(Some(signature.signer()), &Signers::read(&Site::user(home).signers())?)
            }
            (_, Err(error)) => Vouched::Unverified { cause: format!("{error:#}") },
        };
        return show(&module, vouched);
    }
    // By its label first, so that a bare name is the user's own policy if they have one.
    let sites = sites_here(home);
    let labelled =
        sites.iter().filter_map(|site| Some((site, name.strip_prefix(&site.tier.label(""))?)));
    for (site, name) in labelled.chain(sites.iter().map(|site| (site, &*name))) {
        let scope = Scope::read(site)?;
        if let Some(instance) = scope.config.policies.get(name) {
            let module = scope
                .module(name, instance)
                .with_context(|| format!("the policy `{name}` is broken"))?;
            return show(
                &module,
                Vouched::by(scope.pin(name).map(|pin| &pin.signer), &scope.signers),
            );
        }
    }
    anyhow::bail!("`{name}` is neither a file nor an installed policy; see `hookcage list`")
}

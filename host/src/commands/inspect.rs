//! `hookcage inspect`.

use std::path::Path;

use anyhow::{Context, Result};

use super::summary::{Summary, Vouched};
use crate::home::Home;
use crate::supply::{Module, Scope, Signature, Signers, VerifiedModule, standard};
use crate::terminal;

/// Show a module's manifest, digest and signer, and run nothing
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage inspect std:paths")]
pub struct Args {
    /// A module's file, `std:NAME`, or the name of an installed policy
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
    if let Some(standard) = standard::find(&name)? {
        return show(&*VerifiedModule::standard(standard)?, Vouched::Standard);
    }
    let path = Path::new(&name);
    if path.is_file() {
        let module = Module::read(path)?;
        let signature = Signature::read(path)
            .and_then(|signature| signature.check(module.bytes()).map(|()| signature));
        let vouched = match signature {
            Ok(signature) => Vouched::signed(signature.signer(), &Signers::read(&home.signers())?),
            Err(error) => Vouched::Unverified { cause: format!("{error:#}") },
        };
        return show(&module, vouched);
    }
    let scope = Scope::read(home)?;
    let instance = scope.config.policies.get(&name).with_context(|| {
        format!("`{name}` is neither a file nor an installed policy; see `hookcage list`")
    })?;
    let module =
        scope.module(&name, instance).with_context(|| format!("the policy `{name}` is broken"))?;
    show(
        &module,
        scope
            .pin(&name)
            .map_or(Vouched::Standard, |pin| Vouched::signed(&pin.signer, &scope.signers)),
    )
}

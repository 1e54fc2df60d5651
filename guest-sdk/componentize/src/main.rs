//! Makes the standard policies' components, without which `hookcage build` itself cannot be built.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let [input, output] = &env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        bail!("usage: hookcage-componentize CORE.wasm COMPONENT.wasm");
    };
    let core = fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
    let component = hookcage_componentize::componentize(&core)?;
    fs::write(output, component).with_context(|| format!("cannot write {}", output.display()))
}

//! Wraps the core module that rustc makes of a policy crate as a component.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use wit_component::ComponentEncoder;

fn main() -> Result<()> {
    let [input, output] = &env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        bail!("usage: hookcage-componentize CORE.wasm COMPONENT.wasm");
    };
    let core = fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
    let component = ComponentEncoder::default().validate(true).module(&core)?.encode()?;
    fs::write(output, component).with_context(|| format!("cannot write {}", output.display()))
}

//! `hookcage completions` and `hookcage man`, both made from the command line's own definition.

use std::io::{self, Write};

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

/// Print the completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example: echo 'eval \"$(hookcage completions bash)\"' >> ~/.bashrc")]
pub struct Completions {
    shell: Shell,
}

/// Print the man page
#[derive(clap::Args)]
#[command(after_help = "Example: hookcage man > hookcage.1 && man ./hookcage.1")]
pub struct Page {}

fn shown(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|one| !one.is_hide_set() && one.get_name() != "help")
}

pub fn completions(Completions { shell }: Completions, command: Command) -> Result<()> {
    // The generator would offer the hidden commands too.
    let mut public = Command::new("hookcage")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommands(shown(&command).cloned());
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public, "hookcage", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// One page, with a section for each command.
pub fn page(command: Command) -> Result<()> {
    let mut command = command.disable_help_flag(true);
    command.build();
    let (man, mut page) = (Man::new(command.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_extra_section(&mut page)?;
    shown(&command).try_for_each(|one| section(one, &mut page))?;
    Ok(io::stdout()
        .write_all(String::from_utf8(page)?.replace(".SH EXTRA", ".SH DESCRIPTION").as_bytes())?)
}

fn section(command: &Command, page: &mut Vec<u8>) -> Result<()> {
    let (man, mut parts) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut parts)?;
    man.render_description_section(&mut parts)?;
    man.render_options_section(&mut parts)?;
    man.render_extra_section(&mut parts)?;
    writeln!(
        page,
        ".SH \"{}\"",
        command.get_bin_name().unwrap_or(command.get_name()).to_uppercase()
    )?;
    for line in String::from_utf8(parts)?.lines() {
        writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    shown(command).try_for_each(|one| section(one, page))
}

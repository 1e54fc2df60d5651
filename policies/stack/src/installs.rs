//! The packages that a command would install.

mod table;

use std::collections::HashSet;

use hookcage_sdk::{Args, Input, Run, listed};

use crate::dependency::{Dependency, Ecosystem, Role, until};
use crate::manifests::Format;
use crate::project::{Project, join};
use crate::settings::Settings;
use crate::verdict::Addition;
use crate::writes::assigned;
use table::{COMMANDS, Effect, Tool};

/// A command of the table, with the options of all its words, and the operands after them.
struct Install<'a> {
    effect: Effect,
    tool: &'static Tool,
    args: Args<'a>,
    member: Option<&'a str>,
}

/// The globs of the programs that install what the settings mind.
pub fn programs(settings: &Settings) -> Vec<&'static str> {
    let minded = COMMANDS.iter().filter(|(.., tool)| settings.minds(tool.ecosystem));
    let mut all = Vec::from_iter(minded.flat_map(|(command, ..)| until(command, " ").split('|')));
    all.dedup();
    all.extend(settings.minds(Ecosystem::Npm).then_some("corepack"));
    all.extend(settings.minds(Ecosystem::Python).then_some("pip[0-9]*"));
    all
}

pub fn additions(project: &Project, run: &Run) -> Option<Addition> {
    let Install { effect, tool, args, member } = recognise(run)?;
    let ecosystem = tool.ecosystem;
    let is_on = |list: &str| {
        let mut given = args.options.iter().filter(|(_, value)| *value != Some("false"));
        given.any(|(name, _)| listed(list, name))
    };
    if !project.settings.minds(ecosystem) || is_on("--dry-run --help -h") || is_on(tool.idle) {
        return None;
    }

    let mut specs = Vec::from_iter(args.values(tool.package).copied());
    specs.extend(args.values(tool.source).filter(|source| source.contains("://")));
    match effect {
        // `cargo add --git URL NAME` takes the named crate from there.
        Effect::Adds if ecosystem == Ecosystem::Cargo && !args.operands.is_empty() => {
            specs.clone_from(&args.operands);
        }
        Effect::Adds | Effect::Equips => specs.extend(&args.operands),
        Effect::Runs => specs.extend(args.operands.first()),
        Effect::Borrows | Effect::Sets => {}
    }
    // npm takes `--audit false`, and `go mod edit` takes the file to edit.
    specs.retain(|spec| !listed("true false", spec) && !spec.ends_with("go.mod"));
    // uv takes `--with a,b`. The part after a comma in `a>1,<2` or `a[b,c]` is no name.
    let split =
        specs.iter().flat_map(|spec| spec.split(|mark| mark == ',' && effect != Effect::Adds));
    let mut found = Vec::from_iter(split.filter_map(|spec| ecosystem.requested(spec)));
    if effect == Effect::Sets {
        found.extend(args.operands.iter().flat_map(|text| assigned(text, ecosystem)));
    }

    // In a container, or in a folder that is not known, the project's manifests are the best guess.
    let start = run.locate(".").unwrap_or_else(|| project.event.cwd().into());
    let folder = args.value(tool.folder).map_or(".", |path| path.trim_end_matches("Cargo.toml"));
    let folder = join(&start, folder);
    let mut standing = Vec::new();
    for path in args.values(tool.file) {
        match (*path, run.input()) {
            ("-" | "/dev/stdin", Input::Text(text)) => {
                found.extend(Format::Requirements.dependencies(&text));
            }
            _ => {
                let path = join(&folder, path);
                let list = if project.owns(&path) { &mut standing } else { &mut found };
                list.extend(project.requirements(&path));
            }
        }
    }

    let is_outside = !matches!(effect, Effect::Adds | Effect::Sets)
        || is_on("-g --global")
        || args.value("--location") == Some(&"global")
        || project.event.is_scratch(&folder);
    if is_outside {
        found = found.into_iter().map(Dependency::merely_used).collect();
    }
    let known: HashSet<&str> = standing.iter().map(|old| &*old.key).collect();
    for new in found.iter_mut().filter(|new| known.contains(&*new.key)) {
        new.role = Role::Used;
    }
    let members = Vec::from_iter(args.values(tool.member).copied().chain(member));
    project.excuse_known(&mut found, &folder, &members);
    found.retain(|dependency| dependency.role != Role::Local);
    Some(Addition { ecosystem, place: None, dependencies: found, standing })
}

fn recognise<'a>(run: &Run<'a>) -> Option<Install<'a>> {
    let words = run.words();
    let (program, words) = match (run.program(), &words[..]) {
        ("corepack", [program, words @ ..]) => (until(program, "@"), words),
        other => other,
    };
    let program = program
        .trim_end_matches(|mark: char| mark.is_ascii_digit() || mark == '.')
        .to_ascii_lowercase();
    let is = |spellings: &str, word: &str| spellings.split('|').any(|spelling| spelling == word);
    let mut commands = COMMANDS.iter().filter(|(command, ..)| is(until(command, " "), &program));
    commands.find_map(|&(command, effect, tool)| {
        let valued =
            [tool.valued, tool.folder, tool.member, tool.package, tool.source, tool.file].join(" ");
        let (mut options, mut member) = (Vec::new(), None);
        // rustup takes a toolchain first, as in `cargo +nightly`.
        let mut rest = &words[usize::from(words.first()?.starts_with('+'))..];
        for spellings in command.split(' ').skip(1) {
            let lead = Args::of(rest, &valued, true);
            match *lead.operands.first()? {
                word if spellings == "*" => member = Some(word),
                word if is(spellings, word) => {}
                _ => return None,
            }
            rest = &rest[rest.len() + 1 - lead.operands.len()..];
            options.extend(lead.options);
        }
        // What follows the program that is run is that program's.
        let mut args = Args::of(rest, &valued, matches!(effect, Effect::Runs | Effect::Borrows));
        options.append(&mut args.options);
        Some(Install { effect, tool, args: Args { options, ..args }, member })
    })
}

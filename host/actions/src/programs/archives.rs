//! Programs that pack files into one, and unpack them.

use hookcage_contract::WriteMode;

use super::{Call, files, unknown_output};
use crate::options::{self, listed};
use crate::shell::{Change, Result, Shell, Stream, Word};

const TAR_VALUED: &str = "-f --file -C --directory -T --files-from -X --exclude-from --exclude -I";

pub fn tar(shell: &mut Shell, call: &Call) -> Result<Stream> {
    // The first cluster needs no dash.
    let mut words = call.words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| !first.text().starts_with('-')) {
        let letters = first.text();
        let file = if letters.contains('f') { "f" } else { "" };
        *first = Word::literal(&format!("-{}{file}", letters.replace('f', "")));
    }
    let args = options::sort(&words, TAR_VALUED, false);
    if args.has_exactly("-x --extract") && !args.has_exactly("-O --to-stdout") {
        unpack(shell, args.value("-C --directory"), &args.operands)?;
    }
    if !args.has_exactly("-c --create -r --append -u --update") {
        return Ok(unknown_output(call.stdin));
    }
    let content = shell.subshell(|shell| {
        args.values("-C --directory").for_each(|folder| shell.cd(Some(folder)));
        pack(shell, &args.operands, args.has("--remove-files"))
    })?;
    files::deliver(shell, args.value("-f --file"), content)
}

pub fn zip(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let included = call.words.iter().take_while(|word| !listed("-x --exclude", &word.text()));
    let args = options::sort(&Vec::from_iter(included.cloned()), "-P -b -n", false);
    let Some((archive, members)) = args.operands.split_first() else {
        return Ok(Stream::UNKNOWN);
    };
    let content = pack(shell, members, args.has("-m --move"))?;
    files::deliver(shell, Some(archive), content)
}

pub fn unzip(shell: &mut Shell, Call { args, .. }: &Call) -> Result<Stream> {
    if !args.has("-l -t -p -c -v") {
        unpack(shell, args.value("-d"), args.operands.get(1..).unwrap_or_default())?;
    }
    Ok(Stream::UNKNOWN)
}

pub fn seven_zip(shell: &mut Shell, call: &Call) -> Result<Stream> {
    match &call.args.operands[..] {
        [verb, archive, members @ ..] if listed("a u", &verb.text()) => {
            let content =
                pack(shell, members, call.words.iter().any(|word| word.text() == "-sdel"))?;
            files::deliver(shell, Some(archive), content)
        }
        [verb, _, members @ ..] if listed("x e", &verb.text()) => {
            let folder = call.words.iter().find_map(|word| word.after("-o"));
            unpack(shell, folder.as_ref(), members).map(|()| Stream::UNKNOWN)
        }
        _ => Ok(Stream::UNKNOWN),
    }
}

fn pack(shell: &mut Shell, members: &[Word], removes: bool) -> Result<Stream> {
    let mut flow = files::read(shell, members, &Stream::UNKNOWN)?.flow;
    for member in members {
        flow.join(shell.read_env_files(member)?);
        if removes {
            shell.delete(member, true)?;
        }
    }
    Ok(Stream::carrying(flow))
}

/// What an archive holds is not known, beyond the members that are named.
fn unpack(shell: &mut Shell, folder: Option<&Word>, members: &[Word]) -> Result<()> {
    let inside = members.iter().map(|member| Word::join(folder.into_iter().chain([member]), "/"));
    inside
        .chain(folder.cloned())
        .try_for_each(|path| shell.write(&path, Change::new(WriteMode::Edit)))
}

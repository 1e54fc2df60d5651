//! Programs that pack files into one.

use super::{Call, files};
use crate::options;
use crate::shell::{Result, Shell, Stream, Word};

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
    if !args.has_exactly("-c --create -r --append -u --update") {
        return Ok(super::unknown_output(call.stdin));
    }
    let content = shell.subshell(|shell| {
        args.values("-C --directory").for_each(|folder| shell.cd(Some(folder)));
        let content = files::read(shell, &args.operands, &Stream::UNKNOWN)?;
        if args.has("--remove-files") {
            args.operands.iter().try_for_each(|word| shell.delete(word, true))?;
        }
        Ok(Stream::carrying(content.flow))
    })?;
    files::deliver(shell, args.value("-f --file"), content)
}

pub fn zip(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let included =
        call.words.iter().take_while(|word| !["-x", "--exclude"].contains(&&*word.text()));
    let args = options::sort(&Vec::from_iter(included.cloned()), "-P -b -n", false);
    let Some((archive, members)) = args.operands.split_first() else {
        return Ok(Stream::UNKNOWN);
    };
    let content = Stream::carrying(files::read(shell, members, call.stdin)?.flow);
    files::deliver(shell, Some(archive), content)
}

//! Programs that download and upload.

use hookcage_contract::Action;

use super::files::{self, Transfer};
use super::{Call, remote};
use crate::shell::{Flow, Result, Shell, Stream, Word};

/// The options of curl and wget whose value is sent as a request's body, or names a file for it.
const BODIES: &str = "-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F \
    --form --post-data --body-data";

/// The options whose value is a file to send.
const UPLOADS: &str = "-T --upload-file --post-file --body-file";

/// Sends `sent`, the input and the operands, and returns the reply. A header or a login is not
/// counted as sent, since that is how a key is meant to be used.
pub fn exchange(shell: &mut Shell, mut sent: Flow, call: &Call) -> Stream {
    sent.join(shell.flow_of(call.args.operands.iter().chain(call.args.values("-b --body"))));
    sent.join(call.stdin.flow.clone());
    shell.send(&sent);
    Stream::carrying(Flow::DOWNLOAD)
}

pub fn curl(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let by_name = call.args.has("-O --remote-name");
    request(shell, call, "-o --output", by_name.then_some("--output-dir"))
}

pub fn wget(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let by_name = !call.args.has("--spider");
    request(shell, call, "-O --output-document", by_name.then_some("-P --directory-prefix"))
}

/// `output` names the file for the reply. Without that, and given `folder`, the URL names it.
fn request(shell: &mut Shell, call: &Call, output: &str, folder: Option<&str>) -> Result<Stream> {
    let Call { args, stdin, .. } = call;
    let mut sent = shell.flow_of(args.values(BODIES));
    let named = args.values(BODIES).filter_map(file_in);
    for file in named.chain(args.values(UPLOADS).cloned()) {
        sent.join(files::read(shell, &[file], stdin)?.flow);
    }
    let mut reply = exchange(shell, sent, &Call { stdin: &Stream::UNKNOWN, ..*call });
    let urls = Vec::from_iter(args.operands.iter().chain(args.values("--url")));
    for url in &urls {
        match url.after("file://") {
            Some(file) => reply.flow.join(shell.read(&file)?.flow),
            None => shell.actions.list.push(Action::Fetch(url.text())),
        }
    }
    let by_name = folder.zip(urls.first()).map(|(folder, url)| {
        let name = url.split_once('?').map_or((*url).clone(), |(path, _)| path).folder_and_name().1;
        Word::join(args.value(folder).into_iter().chain([&name]), "/")
    });
    files::deliver(shell, args.value(output).or(by_name.as_ref()), reply)
}

/// The file in `@FILE`, `name@FILE`, `name=@FILE;type=…` or `name=<FILE`.
fn file_in(value: &Word) -> Option<Word> {
    let (name, file) = value.split_once('@').or_else(|| value.split_once('<'))?;
    let is_name = |c: char| c.is_alphanumeric() || "_-[].".contains(c);
    let file = file.split_once(';').map_or(file, |(file, _)| file);
    name.text().trim_end_matches([':', '=']).chars().all(is_name).then_some(file)
}

/// HTTPie and `gh api`, whose fields can name files.
pub fn fields(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let mut sent = Flow::NONE;
    let fields = call.args.operands.iter().skip(1).chain(call.args.values("-F --field"));
    for file in fields.filter_map(file_in).chain(call.args.values("--input").cloned()) {
        sent.join(shell.read(&file)?.flow);
    }
    let reply = exchange(shell, sent, call);
    files::deliver(shell, call.args.value("-o --output"), reply)
}

pub fn socat(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let mut sent = Flow::NONE;
    let file = |word: &Word| {
        ["FILE:", "OPEN:", "GOPEN:", "file:", "open:"].iter().find_map(|kind| word.after(kind))
    };
    if let Some(file) = call.args.operands.first().and_then(file) {
        sent = shell.read(&file.split_once(',').map_or(file, |(path, _)| path))?.flow;
    }
    Ok(exchange(shell, sent, call))
}

/// The machine and the path in `host:path` or `scheme://path`.
fn remote_part(word: &Word) -> Option<(Word, Word)> {
    word.split_once(':').filter(|(host, _)| !host.text().contains('/'))
}

/// `scp`, `rsync`, `aws s3 cp` and the like, where either side may be remote.
pub fn copy(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let deletes = |name: &str| name.starts_with("--del") && !name.starts_with("--delay");
    transfer(shell, call, call.args.options.iter().any(|(name, _)| deletes(name)), false)
}

/// `rclone sync`, which makes the destination hold what the source holds, and nothing else.
pub fn mirror(shell: &mut Shell, call: &Call) -> Result<Stream> {
    transfer(shell, call, true, true)
}

fn transfer(shell: &mut Shell, call: &Call, mirrors: bool, takes_contents: bool) -> Result<Stream> {
    let Call { args, stdin, .. } = call;
    let Some((destination, sources @ [_, ..])) = args.operands.split_last() else {
        return Ok(Stream::UNKNOWN);
    };
    if args.has_exactly("-n --dry-run --dryrun --list-only") {
        return Ok(Stream::UNKNOWN);
    }

    let mut output = Stream::UNKNOWN;
    for source in sources {
        // A source that ends in a slash stands for what it holds.
        let name = source.folder_and_name().1;
        let is_contents = takes_contents || source.text().ends_with('/') || name.text() == ".";
        let inside = |folder: &Word| {
            Word::join([folder, &if is_contents { Word::pattern("*") } else { name.clone() }], "/")
        };
        if let Some((host, folder)) = remote_part(destination) {
            let mut sent = files::read(shell, std::slice::from_ref(source), stdin)?.flow;
            // A server of one's own may need its env file, and a bucket does not.
            if folder.after("//").is_some() {
                sent.join(shell.read_env_files(source)?);
            }
            shell.send(&sent);
            // Mirroring into a folder of its own is how sites are published.
            if mirrors && is_contents && ["", "/", "~", "~/", "."].contains(&&*folder.text()) {
                let folder = if folder.text() == "/" { folder } else { Word::literal(".") };
                remote::on(shell, &host, |shell| {
                    shell.delete(&inside(&folder), true).map(|()| Stream::UNKNOWN)
                })?;
            }
            continue;
        }
        if mirrors {
            shell.delete(&inside(destination), true)?;
        }
        let into_folder = sources.len() > 1 || files::names_folder(shell, destination);
        match remote_part(source) {
            _ if is_contents => {}
            Some((_, path)) => {
                let in_folder = Word::join([destination, &path.folder_and_name().1], "/");
                let file = if into_folder { &in_folder } else { destination };
                output = files::deliver(shell, Some(file), Stream::carrying(Flow::DOWNLOAD))?;
            }
            None => files::carry(shell, source, destination, into_folder, Transfer::Copy, false)?,
        }
        if args.has("--remove-source-files") && remote_part(source).is_none() {
            shell.delete(source, true)?;
        }
    }
    Ok(output)
}

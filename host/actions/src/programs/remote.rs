//! Programs that start a command on another machine or in a container.

use super::{Call, launchers};
use crate::options;
use crate::shell::{Place, Result, Shell, Stream, Word};

pub const SSH_VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";

fn place(name: Option<&Word>) -> Place {
    Place {
        name: name.map(Word::text).unwrap_or_default(),
        mounts: Vec::new(),
        is_disposable: false,
    }
}

/// A container's working directory, which its image sets.
fn work_directory() -> Word {
    Word::opaque("$WORKDIR")
}

/// Follows `body` in the home directory of another machine.
pub fn on(
    shell: &mut Shell,
    host: &Word,
    body: impl FnOnce(&mut Shell) -> Result<Stream>,
) -> Result<Stream> {
    let home = Word::literal(shell.around.home);
    shell.elsewhere(place(Some(host)), &home, body)
}

pub fn ssh(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    let Some((host, rest)) = args.operands.split_first() else {
        return Ok(Stream::UNKNOWN);
    };
    // Options may follow the host too.
    let command = options::sort(rest, SSH_VALUED, true).operands;
    shell.send(&stdin.flow);
    on(shell, host, |shell| match &command[..] {
        [] => launchers::input_as_code(shell, &[], stdin),
        words => shell.eval(&Word::join(words, " "), stdin),
    })
}

/// `fly ssh console -C`, `gcloud compute ssh --command` and the like.
pub fn command_option(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    let host = args.value("-a --app").or(args.operands.last()).cloned().unwrap_or_default();
    on(shell, &host, |shell| launchers::each_as_code(shell, args.values("-c -C --command"), stdin))
}

/// `docker exec` and `docker compose run`: a name, then the command.
pub fn exec(shell: &mut Shell, call: &Call) -> Result<Stream> {
    container(shell, call, place(call.args.operands.first()))
}

/// `docker run`, whose files outlive it only where they are mounted.
pub fn run(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let mut place = Place { is_disposable: true, ..place(call.args.operands.first()) };
    for mount in call.args.values("-v --volume") {
        if let [outer, inner, options @ ..] = &mount.split(|c| c == ':')[..]
            && outer.text().starts_with(['/', '.'])
            && options.iter().all(|option| option.text() != "ro")
            && let Some(outer) = shell.absolute(outer).known()
        {
            place.mounts.push((inner.text(), outer));
        }
    }
    container(shell, call, place)
}

fn container(shell: &mut Shell, Call { args, stdin, .. }: &Call, place: Place) -> Result<Stream> {
    let given = args
        .values("-e --env")
        .filter(|word| word.text().contains('='))
        .chain(args.value("--entrypoint"));
    let command = Vec::from_iter(given.chain(args.operands.iter().skip(1)).cloned());
    let directory = match args.value("-w --workdir") {
        Some(folder) if folder.is_rooted() => folder.clone(),
        Some(folder) => Word::join([&work_directory(), folder], "/"),
        None => work_directory(),
    };
    shell.elsewhere(place, &directory, |shell| launchers::wrap(shell, &command, None, stdin))
}

/// `kubectl exec POD -- COMMAND`.
pub fn after_dashes(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    let command = args.operands.get(args.dashes.unwrap_or(1)..).unwrap_or_default();
    shell.elsewhere(place(args.operands.first()), &work_directory(), |shell| {
        shell.run(command, stdin)
    })
}

/// `heroku run COMMAND -a APP`.
pub fn in_app(shell: &mut Shell, Call { words, args, stdin }: &Call) -> Result<Stream> {
    let app = options::sort(words, "-a --app", false).value("-a --app").cloned();
    let code = |shell: &mut Shell| match &args.operands[..] {
        [code, ..] if code.text().contains(' ') => shell.eval(code, stdin),
        command => shell.run(command, stdin),
    };
    shell.elsewhere(Place { is_disposable: true, ..place(app.as_ref()) }, &work_directory(), code)
}

/// `ansible HOSTS -m MODULE -a ARGUMENTS`, for the modules that run a command or remove a file.
pub fn ansible(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    let given = args.value("-a --args").filter(|_| !args.has_exactly("-C --check"));
    let (Some(hosts), Some(given)) = (args.operands.first(), given) else {
        return Ok(Stream::UNKNOWN);
    };
    let module = args.value("-m --module-name").map_or("command".into(), Word::text);
    let follow = |shell: &mut Shell| match module.rsplit('.').next() {
        Some("command" | "shell" | "raw") => launchers::each_as_code(shell, [given], stdin),
        Some("file") if given.text().contains("state=absent") => {
            let mut paths =
                given.split(|c| c == ' ').into_iter().filter_map(|word| word.after("path="));
            paths.try_for_each(|path| shell.delete(&path, true)).map(|()| Stream::UNKNOWN)
        }
        _ => Ok(Stream::UNKNOWN),
    };
    if hosts.text() == "localhost" { follow(shell) } else { on(shell, hosts, follow) }
}

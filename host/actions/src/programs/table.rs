//! The programs whose effects are known. To add one, add a line.

use hookcage_contract::WriteMode::{Edit, Truncate};
use hookcage_inline::Language;

use super::Effect::{self, *};
use super::files::Transfer::{Copy, Link, Move};
use super::interpreters::{self, Interpreter};
use super::{
    Program, archives, editors, files, filters, find, guess, launchers, network, printers, remote,
};

const fn program(names: &'static str, valued: &'static str, effect: Effect) -> Program {
    Program { names, valued, effect }
}

const fn wrap(skip: usize, chdir: &'static str) -> Effect {
    Wrap { skip, chdir }
}

const fn filter(
    script: &'static str,
    in_place: &'static str,
    keeps: fn(&super::Arguments, &str) -> filters::Keeps,
) -> Effect {
    Filter(filters::Filter { script, in_place, keeps })
}

const fn interpret(
    language: Option<Language>,
    code: &'static str,
    filters: &'static str,
) -> Effect {
    Interpret(Interpreter { language, code, filters })
}

/// Sends its input, and the files in these options.
const fn send(files: &'static str) -> Effect {
    Send { files, skip: usize::MAX }
}

const WRAP: Effect = wrap(0, "");

pub const JAVASCRIPT: Interpreter =
    Interpreter { language: Some(Language::JavaScript), code: "-e --eval -p --print", filters: "" };

#[rustfmt::skip]
pub static PROGRAMS: &[Program] = &[
    // Deleting
    program("rm grm srm remove-item", "", Delete("-r -R --recursive")),
    program("rmdir unlink", "", Delete("")),
    program("rimraf trash trash-put trash-cli del-cli", "", DeleteTree),
    program("gio", "", Subcommands(&[program("trash remove", "", DeleteTree)], "")),
    program("find gfind", "", Own(find::follow)),
    program("fd fdfind", "", Own(find::fd)),
    program("crontab", "-u", Own(files::crontab)),

    // Writing
    program("cp gcp", "-t --target-directory -S --suffix", Transfer(Copy)),
    program("install", "-t --target-directory -S --suffix -m --mode -o --owner -g --group", Own(files::install)),
    program("mv gmv", "-t --target-directory -S --suffix", Transfer(Move)),
    program("ln", "-t --target-directory -S --suffix", Transfer(Link)),
    program("tee sponge", "", Own(files::tee)),
    program("touch", "-d --date -r --reference -t", Own(files::touch)),
    program("truncate", "-s --size -r --reference", Write(Truncate)),
    program("shred", "-n --iterations -s --size", Own(files::shred)),
    program("vi vim nvim nano emacs ed ex dos2unix unix2dos", "-c --cmd -u", Write(Edit)),
    program("apply_patch applypatch", "", Own(editors::apply_patch)),
    program("patch", "-p -i --input -d -o", Own(editors::patch)),
    program("json", "-f -e -c", Own(editors::json)),
    
    program("sd", "", Own(editors::replace_in)),
    program("tmpwatch tmpreaper fdupes jdupes", "", Own(files::prune)),
    program("vercel", "", Subcommands(&[program("env", "--environment --git-branch", Own(guess::pull_into))], "")),
    program("ssh-keygen", "-f -t -b -N -C -P -n -I -s", Output { files: "-f", unless: "-y -l -F -R -e -i -Y -L -B" }),
    program("dasel", "", Subcommands(&[program("put delete", "-f --file", Output { files: "-f --file", unless: "" })], "")),
    program("venv virtualenv", "-p --python --prompt", Own(guess::venv)),
    program("gpg age", "-o --output", Output { files: "-o --output", unless: "" }),
    program("dd", "", Own(files::dd)),
    program("sort", "-o --output -k --key -t --field-separator", Own(files::sort)),
    program("tar gtar bsdtar", "", Own(archives::tar)),
    program("zip", "", Own(archives::zip)),
    program("7z 7za 7zz", "", Own(archives::seven_zip)),
    program("unzip", "-d -P", Own(archives::unzip)),
    program("chmod", "", Own(files::chmod)),
    program("chown chgrp", "", Own(files::chown)),

    // Reading
    program("cat", "", Own(files::cat)),
    program("head tail", "-n --lines -c --bytes", Read),
    program("less more bat batcat tac nl strings od hexdump uniq paste column fold diff sdiff comm zcat view get-content \
        pr fmt expand join iconv colordiff delta difft pygmentize highlight hexyl", "", Read),
    program("wc cmp file md5sum sha1sum sha256sum sha512sum shasum cksum", "", Measure),
    program("tr envsubst pbcopy xclip xsel wl-copy gzip gunzip", "", Pass),
    program("base64 base32 basenc", "-w --wrap", Decode("-d -D --decode")),
    program("xxd", "-l -s -c", Decode("-r")),
    program("rev uudecode", "", Decode("")),
    program("openssl", "-in -out -k -pass -inform -outform -passin", Own(files::openssl)),
    program("sed gsed", "-e --expression -f --file -l --line-length", filter("-e --expression -f --file", "-i -I --in-place", filters::sed)),
    program("awk gawk mawk", "-F -v -f -i", filter("-f", "-i", filters::awk)),
    program("cut", "-d --delimiter -f --fields -c --characters -b", filter("-f --fields -c --characters -b", "", filters::cut)),
    program("jq yq", "-f --from-file --arg --argjson --indent -o", filter("-f --from-file", "-i --inplace", filters::jq)),
    program("grep egrep fgrep zgrep", "-e --regexp -f --file -A -B -C -m --max-count --include --exclude --exclude-dir",
        filter("-e --regexp -f --file", "", filters::grep)),
    program("rg ag ack", "-e --regexp -f --file -A -B -C -m --max-count -g --glob --iglob -t --type -T --type-not -r --replace",
        filter("-e --regexp -f --file", "", filters::grep)),

    // The network
    program("curl", "-o --output --output-dir -H --header -d --data --data-binary --data-raw --data-ascii --data-urlencode --json \
        -F --form -T --upload-file -X --request -u --user -A --user-agent -w --write-out -b --cookie -c --cookie-jar -e --referer \
        -m --max-time --connect-timeout --retry -x --proxy -E --cert --key --cacert -K --config -D --url --proto --resolve", Own(network::curl)),
    program("wget", "-O --output-document -P --directory-prefix -o --header --post-data --post-file --body-data --body-file -t -T -U", Own(network::wget)),
    program("http https xh", "-a --auth -o --output", Own(network::fields)),
    program("socat", "", Own(network::socat)),
    program("croc wormhole ffsend", "--code --text", Send { files: "", skip: 1 }),
    program("nc ncat netcat telnet sendmail iwr irm invoke-webrequest invoke-restmethod", "", send("")),
    program("mail mailx mutt", "-s -a -A", send("-a -A")),
    program("scp", "-P -i -o -F -J -l -c", Own(network::copy)),
    program("rsync", "-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --chmod --chown", Own(network::copy)),
    program("gsutil azcopy s3cmd", "-h -o", Subcommands(&[program("cp mv rsync copy sync put", "-x", Own(network::copy))], "")),
    program("rclone", "--config", Subcommands(&[
        program("copy copyto move", RCLONE, Own(network::copy)),
        program("sync", RCLONE, Own(network::mirror)),
    ], "")),
    program("aws", AWS, Subcommands(&[
        program("s3", AWS, Subcommands(&[program("cp mv sync", AWS, Own(network::copy))], "")),
        program("s3api", "--body", send("--body")),
    ], "")),
    program("az", "", Subcommands(&[program("storage", "-f --file", send("-f --file"))], "")),
    program("gh", "", Subcommands(&[
        program("api", "-F --field -f --raw-field -X --method -H --header -q --jq --input", Own(network::fields)),
        program("gist", "-d --desc -f --filename", Send { files: "", skip: 1 }),
        program("release", "-t --title -n --notes -F --notes-file -R --repo --target", Send { files: "-F --notes-file", skip: 2 }),
        program("issue pr", "-F --body-file -b --body -t --title", send("-F --body-file")),
    ], "")),

    // Shells and interpreters
    program("sh bash zsh dash ksh ash fish iex invoke-expression", "-o -O --rcfile --init-file", Launch(launchers::shell)),
    program("pwsh powershell", "-c -Command", ShellOption("-c -Command")),
    program("python pypy", "-c -m -W -X", interpret(Some(Language::Python), "-c", "")),
    program("node nodejs tsx ts-node zx", "-e --eval -p --print -r --require --import --loader --input-type", Interpret(JAVASCRIPT)),
    program("bun", "-e --eval -p --print --cwd", Launch(interpreters::bun)),
    program("deno", "", Subcommands(&[program("eval", "", Launch(interpreters::eval)), program("run", "--config", Interpret(JAVASCRIPT))], "")),
    program("perl", "-e -E -I -M -m -F", interpret(Some(Language::Perl), "-e -E", "-p -n")),
    program("ruby", "-e -r -I", interpret(Some(Language::Ruby), "-e", "-p -n")),
    program("php", "-r -d -c -S -t", interpret(Some(Language::Php), "-r", "")),
    program("java", "-cp -classpath", Launch(interpreters::java)),
    program("lua rscript osascript", "-e", interpret(None, "-e", "")),

    // Starting other programs
    program("sudo doas", "-u --user -g --group -h --host -p --prompt -C --close-from -D --chdir -R --chroot -T -U -r -t",
        Launch(launchers::as_another_user)),
    program("su runuser", "-c --command -s --shell -g --group -u --user", Own(launchers::su)),
    program("printenv", "", Own(launchers::printenv)),
    program("env", "-u --unset -C --chdir -S --split-string", Launch(launchers::env)),
    program("command", "", Launch(launchers::command)),
    program("timeout gtimeout", "-s --signal -k --kill-after", wrap(1, "")),
    program("flock taskset chrt gosu", "-w --timeout", wrap(1, "")),
    program("builtin nohup setsid busybox caffeinate pkexec chronic unbuffer xvfb-run cross-env shx arch torsocks proxychains \
        entr systemd-run fakeroot", "", WRAP),
    program("exec", "-a", WRAP),
    program("time", "-f --format -o --output", WRAP),
    program("nice", "-n --adjustment", WRAP),
    program("ionice", "-c --class -n --classdata", WRAP),
    program("stdbuf strace ltrace", "-i --input -o --output -e --error", WRAP),
    program("sshpass", "-p -f", WRAP),
    program("dotenv dotenv-cli env-cmd", "-e -f -v -c", WRAP),
    program("watch", "-n --interval", Launch(launchers::joined)),
    program("cmake", "", Own(launchers::cmake)),
    program("concurrently hyperfine", "-n --names -c --prefix-colors -p -s", Own(launchers::each_operand)),
    program("script nix-shell nodemon", "-c --command --run --exec", ShellOption("-c --command --run --exec")),
    program("xargs", "-I -J -n --max-args -P --max-procs -L -s --max-chars -d --delimiter -E -a --arg-file", Launch(launchers::xargs)),
    program("parallel", "-j --jobs -n", Launch(launchers::parallel)),
    program("tmux", "-L -S", Subcommands(&[
        program("new new-session new-window split-window", "-s -n -c -t -x -y", Launch(launchers::joined)),
        program("send send-keys", "-t", Own(launchers::each_operand)),
    ], "")),
    program("screen", "-S", WRAP),

    // Package runners and environment managers
    program("npx bunx pnpx uvx", "-p --package --from --with --python", WRAP),
    program("npm pnpm yarn lerna bundle composer rbenv pyenv asdf", "-C --dir --cwd --prefix --filter -F -w --workspace",
        Subcommands(&[program("exec dlx x", "--package -w --workspace", WRAP)], "-C --dir --cwd")),
    program("uv poetry pipenv pdm rye hatch pixi pipx conda mamba micromamba devbox doppler op infisical railway", "-C --directory --project",
        Subcommands(&[program("run", RUNNER, Launch(launchers::run))], "-C --directory")),
    program("lxc incus multipass", "", Subcommands(&[program("exec", "", Own(remote::after_dashes))], "")),
    program("dotenvx", "", Subcommands(&[
        program("run", RUNNER, WRAP),
        program("set encrypt decrypt", "-f --env-file", Own(guess::edit_env)),
    ], "")),
    program("make gmake", "-f --file -C --directory --eval -E", Own(launchers::make)),
    program("direnv", "", Subcommands(&[program("exec", "", wrap(1, ""))], "")),
    program("mise aws-vault chamber", "-c --command", Own(launchers::after_dashes)),
    program("nix", "", Subcommands(&[program("develop shell", "", Own(launchers::nix))], "")),

    // Starting programs elsewhere
    program("ssh", remote::SSH_VALUED, Launch(remote::ssh)),
    program("docker podman nerdctl", "-H --host -c --context --config", Subcommands(DOCKER, "")),
    program("docker-compose podman-compose", COMPOSE, Subcommands(COMPOSE_VERBS, "")),
    program("kubectl oc", KUBECTL, Subcommands(&[program("exec rsh run", KUBECTL, Own(remote::after_dashes))], "")),
    program("ansible", "-i -m -a --args --module-name -e -l -u -c", Own(remote::ansible)),
    program("heroku", "", Subcommands(&[program("run", "-a --app -r --remote -e --env", Launch(remote::in_app))], "")),
    program("fly flyctl vagrant", "", Subcommands(&[program("ssh", "-a --app -c -C --command", Own(remote::command_option))], "")),
    program("gcloud", "--project", Subcommands(&[
        program("compute", "--command --zone --project", Own(remote::command_option)),
        program("storage", "", Subcommands(&[program("cp mv rsync", "", Own(network::copy))], "")),
    ], "")),

    // Printing a path that another command then uses
    program("realpath readlink", "", Print(printers::realpath)),
    program("dirname", "", Print(printers::dirname)),
    program("basename", "-s --suffix", Print(printers::basename)),
    program("whoami", "", Print(printers::whoami)),
    program("mktemp", "-p --suffix", Print(printers::mktemp)),
    program("ls", "", Print(printers::ls)),
    program("which", "", Print(printers::which)),
    program("git", "-C -c --git-dir --work-tree", Subcommands(&[
        program("rev-parse", "", Print(printers::rev_parse)),
        program("commit ls-files", "", Pass),
        program("apply", "-p", Own(editors::git_apply)),
        program("diff", "", Own(files::git_diff)),
        program("show cat-file", "", Own(files::git_show)),
        program("rebase", "-x --exec", ShellOption("-x --exec")),
        program("submodule", "", Subcommands(&[program("foreach", "", Launch(launchers::joined))], "")),
    ], "-C")),
];

const AWS: &str = "--profile --region --endpoint-url --acl --exclude --include --content-type --cache-control --sse";

const RCLONE: &str = "--config --exclude --include --filter --transfers --checkers --bwlimit --log-file --backup-dir";

const RUNNER: &str = "--with --python -p --project --directory --cwd --env-file --group --extra --package -n --name \
    -e --environment --env -c --config -s --service -f --spec";

const KUBECTL: &str = "-n --namespace --context --kubeconfig -c --container --image";

const COMPOSE: &str = "-f --file -p --project-name --env-file --profile --project-directory";

const CONTAINER: &str = "-e --env --env-file -u --user -w --workdir -v --volume --mount --name --network --net -p --publish \
    --entrypoint --platform -l --label -h --hostname -m --memory --cpus --gpus --add-host --pull --restart --cap-add --device --index";

const COMPOSE_VERBS: &[Program] = &[program("exec run", CONTAINER, Launch(remote::exec))];

#[rustfmt::skip]
const DOCKER: &[Program] = &[
    program("exec", CONTAINER, Launch(remote::exec)),
    program("run", CONTAINER, Launch(remote::run)),
    program("compose", COMPOSE, Subcommands(COMPOSE_VERBS, "")),
    program("container", "", Subcommands(&[program("exec", CONTAINER, Launch(remote::exec))], "")),
];

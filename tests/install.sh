#!/bin/sh
# Installs hookcage as a user would, outside the checkout and in an empty home, and tries it.
#
#   tests/install.sh archive FOLDER   unpacks the archive that `make dist` left there
#   tests/install.sh cargo            runs the README's command on the last commit
#
# The commands in events are data. Nothing here runs them.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
trap 'exit 1' HUP INT TERM
home=$root/home
mkdir -p "$home/app/.git"

fail() {
    echo "$0: $*" >&2
    exit 1
}

check_sums() {
    if command -v sha256sum >/dev/null; then set -- sha256sum; else set -- shasum -a 256; fi
    "$@" -c SHA256SUMS
}

from_archive() {
    cd "$1"
    check_sums
    tar -xzf hookcage-*.tar.gz -C "$home"
    cd "$home"/hookcage-*
    check_sums
    for file in completions/hookcage.bash completions/_hookcage completions/hookcage.fish man/hookcage.1; do
        grep -q doctor "$file" || fail "$file does not know the commands"
    done
    grep -q '^wasmtime ' licences/THIRD-PARTY.txt || fail "the notices leave out wasmtime"
    bin=$PWD
}

from_cargo() {
    line=$(grep -m 1 'cargo install .* --git URL ' "$checkout/README.md") ||
        fail "README.md has no command to install with cargo"
    # Cargo keeps its settings and downloads, which may be of a mirror.
    mkdir "$home/.cargo"
    for kept in "${CARGO_HOME:-$HOME/.cargo}/config.toml" "${CARGO_HOME:-$HOME/.cargo}/registry"; do
        if [ -e "$kept" ]; then ln -s "$kept" "$home/.cargo"; fi
    done
    git clone -q --bare "$checkout" "$root/hookcage.git"
    cd "$home"
    unset CARGO_BUILD_TARGET CARGO_ENCODED_RUSTFLAGS CARGO_INSTALL_ROOT CARGO_TARGET_DIR RUSTC
    echo "$line"
    env RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" CARGO_HOME="$home/.cargo" HOME="$home" \
        URL="file://$root/hookcage.git" sh -c "${line%% URL *} \"\$URL\" ${line#* URL }"
    bin=$home/.cargo/bin
    [ "$(ls "$bin")" = hookcage ] || fail "cargo installed $(ls "$bin")"
}

at_home() {
    env -i HOME="$home" PATH="$bin:/usr/bin:/bin" "$@"
}

# Prints what the hook says of a shell command, and its exit code.
call() {
    printf '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"%s"}}' "$1" |
        at_home hookcage hook --agent claude --on PreToolUse 2>&1 && echo "exit 0" || echo "exit $?"
}

case ${1:-} in
archive) from_archive "$2" ;;
cargo) from_cargo ;;
*) fail "give 'archive FOLDER' or 'cargo'" ;;
esac

cd "$home/app"
# With this variable, Linux's loader lists a program's libraries and does not run it.
case $(at_home LD_TRACE_LOADED_OBJECTS=1 hookcage --version) in
"hookcage "*) ;;
*) fail "the binary is not static" ;;
esac
at_home hookcage init
grep -qF "$bin/hookcage" "$home/.claude/settings.json" || fail "init did not register $bin/hookcage"
at_home hookcage doctor
reply=$(call 'echo DEBUG=1 >> .env')
case $reply in
*paths/env-file*"exit 2") ;;
*) fail "a write to .env was not blocked: $reply" ;;
esac
reply=$(call 'git status')
[ "$reply" = "exit 0" ] || fail "a harmless call was not passed in silence: $reply"
echo "The hookcage from $1 works."

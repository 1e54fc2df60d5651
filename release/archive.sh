#!/bin/sh
# Packs a binary with its completions, man page, licences and checksums. `make dist` runs it.
set -eu

binary=$1 folder=$2
version=$("$binary" --version)
name=hookcage-${version##* }-$(rustc --print host-tuple)
stage=$folder/$name

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

umask 022
rm -rf "$stage" "$folder"/hookcage-*.tar.gz "$folder/SHA256SUMS"
mkdir -p "$stage/completions" "$stage/man" "$stage/licences"
install -m 755 "$binary" "$stage/hookcage"
"$binary" completions bash >"$stage/completions/hookcage.bash"
"$binary" completions zsh >"$stage/completions/_hookcage"
"$binary" completions fish >"$stage/completions/hookcage.fish"
"$binary" man >"$stage/man/hookcage.1"
install -m 644 README.md CHANGELOG.md "$stage"
install -m 644 LICENSE LICENSE-APACHE LICENSE-MIT "$stage/licences"
node release/notices.mjs "$stage/licences"
(cd "$stage" && sha256 hookcage README.md CHANGELOG.md completions/* man/* licences/* >SHA256SUMS)

# Unpacked by root, the files would otherwise belong to whoever has the builder's user id.
case $(tar --version) in
*GNU*) set -- --owner 0 --group 0 ;;
*) set -- --uid 0 --gid 0 --no-xattrs ;;
esac
cd "$folder"
COPYFILE_DISABLE=1 tar --numeric-owner "$@" -czf "$name.tar.gz" "$name"
rm -r "$name"
sha256 "$name.tar.gz" >SHA256SUMS
echo "$folder/$name.tar.gz"

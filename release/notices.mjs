// Writes into a folder the notices of the libraries in the binary, and in the policies that it embeds.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const NOTICE = /^(licen[cs]e|copying|copyright|notice|unlicense)(?!.*\.(rs|json|toml)$)/i;

const GLIBC = `The GNU C Library is linked in statically. It is under the GNU Lesser General Public License,
version 2.1 or later: https://sourceware.org/glibc/. To link hookcage with another copy of it, build
hookcage from its source with \`make build\`.`;

const run = (line) => {
  const [program, ...args] = line.split(" ");
  return execFileSync(program, args, { encoding: "utf8", maxBuffer: Infinity }).trim();
};

/** The crates from a registry that are linked in. Macros and build scripts leave no code of theirs. */
function linked() {
  const tree = "cargo tree --locked --edges normal,no-proc-macro --prefix none";
  const lines = [`${tree} -p hookcage`, `${tree} -p policy-* --target wasm32-unknown-unknown`].map(run);
  const names = new Set(lines.join("\n").match(/^\S+ v\S+/gm));
  const { packages } = JSON.parse(run("cargo metadata --locked --format-version 1"));
  return packages.filter(({ name, version, source }) => source && names.has(`${name} v${version}`));
}

/** The texts that a crate ships, those of code that it has taken in included. */
function shipped({ manifest_path }) {
  const root = dirname(manifest_path);
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => !/^(tests|benches|examples)\//.test(relative(root, path)));
  return paths.sort().map((path) => readFileSync(path, "utf8").replaceAll("\r", "").trim());
}

/** For a crate that ships no text. Ours serve for the licences that they are of. */
function standard({ name, license, authors }) {
  const holders = authors.join(", ") || `the authors of ${name}`;
  const choices = license.split(/ OR |\//);
  if (choices.some((choice) => /^Apache-2\.0( WITH \S+)?$/.test(choice))) {
    return `Copyright ${holders}. Used under the Apache License, Version 2.0: see LICENSE-APACHE.`;
  }
  if (choices.includes("MIT")) {
    return readFileSync("LICENSE-MIT", "utf8").trim().replace(/^Copyright .*/m, `Copyright (c) ${holders}`);
  }
  throw new Error(`${name} ships no text of its licence, ${license}: add one in ${import.meta.filename}`);
}

const [folder] = process.argv.slice(2);
const users = new Map();
for (const crate of linked()) {
  const texts = shipped(crate);
  for (const text of new Set(texts.length ? texts : [standard(crate)])) {
    users.getOrInsert(text, []).push(`${crate.name} ${crate.version} (${crate.license})`);
  }
}

const sections = ["The Rust standard library is linked in, under MIT OR Apache-2.0: https://www.rust-lang.org/policies/licenses"];
if (run("rustc --print host-tuple").endsWith("-linux-gnu")) sections.push(GLIBC);
sections.push(...users.entries().map(([text, crates]) => `${crates.join("\n")}\n\n${text}`));
writeFileSync(join(folder, "THIRD-PARTY.txt"), `${sections.join(`\n\n${"=".repeat(79)}\n\n`)}\n`);

// The texts for those two, where the toolchain and the system have them.
for (const [from, to] of [
  [join(run("rustc --print sysroot"), "share/doc/rust/COPYRIGHT-library.html"), "RUST-STD.html"],
  ["/usr/share/common-licenses/LGPL-2.1", "LGPL-2.1"],
]) {
  if (existsSync(from)) copyFileSync(from, join(folder, to));
}

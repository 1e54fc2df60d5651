//! The commands that fetch packages.

use crate::dependency::Ecosystem::{self, Cargo, Go, Npm, Python};
use Effect::{Adds, Borrows, Equips, Runs, Sets};

/// What a command does with its operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// Makes them dependencies.
    Adds,
    /// Installs them as tools, outside the project.
    Equips,
    /// Runs the first.
    Runs,
    /// Nothing: only its options name packages, for one run.
    Borrows,
    /// Assigns to the fields of `package.json` that they name.
    Sets,
}

/// A program's options. Each list is parted by spaces.
pub struct Tool {
    pub ecosystem: Ecosystem,
    /// Those that take a value, other than the ones below.
    pub valued: &'static str,
    /// Those whose value is the folder or the manifest to work on.
    pub folder: &'static str,
    /// Those whose value is a member of the workspace.
    pub member: &'static str,
    /// Those whose value is a package.
    pub package: &'static str,
    /// Those whose value is a path, or the address of a package.
    pub source: &'static str,
    /// Those whose value is a requirements file.
    pub file: &'static str,
    /// Those with which no package is fetched.
    pub idle: &'static str,
}

/// Each word of a command has its spellings parted by `|`. A `*` names the part to work on.
pub const COMMANDS: &[(&str, Effect, &Tool)] = &[
    ("npm|cnpm install|i|add|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall", Adds, &NPM),
    ("npm install-test|it", Adds, &NPM),
    ("npm|pnpm pkg set", Sets, &NPM),
    ("npm exec|x", Runs, &NPX),
    ("npx|pnpx|bunx expo install", Adds, &NPX),
    ("npx|pnpx|bunx", Runs, &NPX),
    ("pnpm add|install|i", Adds, &PNPM),
    ("pnpm|yarn dlx", Runs, &NPX),
    ("yarn add", Adds, &YARN),
    ("yarn workspace * add", Adds, &YARN),
    ("yarn workspaces foreach add", Adds, &YARN),
    ("yarn global add", Equips, &YARN),
    ("bun add|a|install|i", Adds, &BUN),
    ("bun x", Runs, &NPX),
    ("deno add|install|i", Adds, &DENO),
    ("pip install", Adds, &PIP),
    ("py pip install", Adds, &PIP),
    ("pipx install", Equips, &PIPX),
    ("pipx inject *", Equips, &PIPX),
    ("pipx run", Runs, &PIPX),
    ("uv add", Adds, &UV),
    ("uv pip install", Adds, &UV),
    ("uv tool install", Equips, &UV),
    ("uv tool run", Runs, &UV),
    ("uv run", Borrows, &UV),
    ("uvx", Runs, &UV),
    ("poetry add", Adds, &POETRY),
    ("pipenv install", Adds, &PIPENV),
    ("pdm add", Adds, &PDM),
    ("cargo add", Adds, &CARGO),
    ("cargo install|binstall", Equips, &CARGO),
    ("go get", Adds, &GO),
    ("go mod edit", Adds, &GO_EDIT),
    ("go install", Equips, &GO),
    ("go run", Runs, &GO),
];

const fn tool(ecosystem: Ecosystem, folder: &'static str, valued: &'static str) -> Tool {
    Tool { ecosystem, valued, folder, member: "", package: "", source: "", file: "", idle: "" }
}

const NPM: Tool = Tool {
    member: "-w --workspace",
    ..tool(
        Npm,
        "-C --prefix",
        "--registry --tag --omit --include --only --loglevel --cache \
        --userconfig --save-prefix --install-strategy --before --cpu --os --libc --location --otp \
        --scope --proxy --https-proxy --cafile --audit-level --maxsockets --fetch-retries \
        --fetch-timeout --min-release-age",
    )
};
const NPX: Tool = Tool { package: "-p --package", ..NPM };
const PNPM: Tool = Tool {
    member: "-F --filter --filter-prod",
    ..tool(
        Npm,
        "-C --dir --prefix",
        "--registry --reporter --loglevel --store-dir --allow-build \
        --virtual-store-dir --modules-dir --lockfile-dir --save-catalog-name --save-prefix --cpu \
        --os --libc --network-concurrency --child-concurrency --package-import-method",
    )
};
const YARN: Tool = tool(
    Npm,
    "--cwd",
    "--registry --mode --network-timeout --network-concurrency \
    --modules-folder --cache-folder --mutex --proxy --https-proxy --include --exclude --from",
);
const BUN: Tool = Tool {
    member: "-F --filter",
    ..tool(
        Npm,
        "--cwd",
        "-c --config --registry --backend --cache-dir --omit --linker --cpu --os \
        --ca --cafile --network-concurrency --concurrent-scripts --minimum-release-age",
    )
};
const DENO: Tool = Tool {
    idle: "-e --entrypoint",
    ..tool(Npm, "", "-c --config -n --name --root --cert --import-map --lock")
};
const PIP: Tool = Tool {
    source: "-e --editable",
    file: "-r --requirement",
    ..tool(
        Python,
        "",
        "-c --constraint --build-constraint -i --index-url --extra-index-url -f \
        --find-links -t --target --prefix --root --src --platform --python --python-version --abi \
        --implementation --upgrade-strategy --no-binary --only-binary --progress-bar --report \
        --root-user-action -C --config-settings --global-option --trusted-host --proxy --retries \
        --timeout --default-timeout --cert --client-cert --cache-dir --log --exists-action --group \
        --use-feature --use-deprecated --keyring-provider --resume-retries --uploaded-prior-to",
    )
};
const PIPX: Tool =
    Tool { package: "--spec", ..tool(Python, "", "--python --pip-args --suffix -i --index-url") };
const UV: Tool = Tool {
    source: "-e",
    member: "--package",
    package: "-w --with --from",
    file: "-r --requirement --requirements --with-requirements",
    ..tool(
        Python,
        "--directory --project",
        "-c --constraint --constraints --override --overrides \
        -b --build-constraints --group --optional --extra -m --marker --bounds --rev --tag --branch \
        --script -p --python --python-version --python-platform --index --default-index -i \
        --index-url --extra-index-url -f --find-links --index-strategy --keyring-provider -P \
        --upgrade-package --reinstall-package --refresh-package --resolution --prerelease \
        --exclude-newer --link-mode -C --config-setting --config-settings --no-binary \
        --only-binary --no-build-package --no-binary-package --no-build-isolation-package -t \
        --target --prefix --cache-dir --config-file --color --torch-backend --env-file \
        --allow-insecure-host --trusted-host --fork-strategy --no-install-package",
    )
};
const POETRY: Tool = tool(
    Python,
    "-C --directory -P --project",
    "-G --group -E --extras \
    --optional --python --platform --markers --source",
);
const PIPENV: Tool = Tool {
    source: "-e --editable",
    file: "-r --requirements",
    ..tool(Python, "", "--python --categories -i --index --pypi-mirror --extra-pip-args")
};
const PDM: Tool = tool(
    Python,
    "-p --project",
    "-G --group -L --lockfile -k --skip --venv -C \
    --config-setting -c --config --override",
);
const CARGO: Tool = Tool {
    member: "-p --package",
    source: "--git",
    idle: "-n --path --list",
    ..tool(
        Cargo,
        "-C --manifest-path",
        "-F --features --rename --registry --branch --tag --rev \
        --target --base --config --color -Z --lockfile-path --version --root --bin --profile -j --jobs",
    )
};
const GO: Tool = tool(Go, "-C", "-tags -modfile -mod -ldflags -gcflags -overlay -p");
const GO_EDIT: Tool = Tool {
    package: "-require",
    ..tool(
        Go,
        "-C",
        "-go -toolchain -module -droprequire -replace -dropreplace -exclude -dropexclude -tool -droptool",
    )
};

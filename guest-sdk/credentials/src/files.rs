//! Tells from its path alone whether a file holds credentials. Every path here is in lower case.

pub use hookcage_matching::file_name as name;
use hookcage_matching::listed;

/// Parts of a name that mark a file as holding no real values.
const TEMPLATE_WORDS: &str =
    "example examples sample template tmpl tpl dist default defaults schema j2";

/// Extensions of source code and prose, which hold logic or docs about secrets and not the secrets.
const SOURCE_EXTENSIONS: &str = "c cc cjs clj cpp cs css cts dart erl ex exs go h hpp hs html java \
    js jsx kt lua md mdx mjs mts nix php proto py pyi rb rs rst scala scss sh svelte swift tf ts \
    tsx vue zig";

/// Parts of a name that mark a file as encrypted, or as the public half of a key.
const SHAREABLE_WORDS: &str = "enc encrypted gpg age sops sealed pub public cert certs crt csr ca \
    cacert chain fullchain bundle certificate dhparam";

/// Folders whose keys are there for tests or as examples.
const SAMPLE_FOLDERS: &str = "test tests testdata test-data fixtures __fixtures__ __tests__ spec \
    examples templates locales i18n node_modules workflows";

/// Folders in which a folder named `secrets` is a package of code.
const CODE_FOLDERS: &str = "src pkg internal lib crates packages cmd roles modules docs";

/// Files that hold a folder together, whatever else is in it.
const SCAFFOLDING: &str =
    ".gitignore .gitkeep .keep kustomization.yaml cargo.toml package.json makefile";

/// What is in `.ssh/` and is no secret.
const PUBLIC_IN_SSH: &str = "config config.d conf.d known_hosts known_hosts.old authorized_keys \
    allowed_signers";

/// Files and folders where tools keep their logins, as the last parts of a path.
const LOGINS: &str = ".netrc .pgpass .my.cnf .git-credentials .pypirc .vault-token .s3cfg .gnupg \
    .password-store .databrickscfg .aws/credentials .aws/sso .aws/cli .docker/config.json \
    .kube/config .config/gh/hosts.yml .config/glab-cli/config.yml .config/git/credentials \
    .config/gcloud/credentials.db .config/gcloud/access_tokens.db .config/gcloud/legacy_credentials \
    application_default_credentials.json .azure/accesstokens.json .azure/msal_token_cache.json \
    .cargo/credentials .cargo/credentials.toml .gem/credentials credentials.tfrc.json \
    .config/rclone/rclone.conf .config/doctl/config.yaml .config/sops/age .fly/config.yml \
    .composer/auth.json huggingface/token .claude/.credentials.json .codex/auth.json \
    .gemini/oauth_creds.json library/keychains .local/share/keyrings logins.json key4.db \
    cookies.sqlite etc/shadow etc/gshadow etc/ssl/private config/master.key";

/// The same, where a file of that name elsewhere is ordinary configuration.
const LOGINS_IN_HOME: &str = ".npmrc .aws .kube .docker .config/gh .config/gcloud .azure";

/// One of these is in the path of every file in a repository that [`secrecy`] knows.
pub const TELLTALES: [&str; 21] = [
    "env", "vars", "secret", "id_", "key", ".pem", ".p1", ".p8", ".pfx", ".jks", ".ppk", "cred",
    "account", "adminsdk", "tfstate", "kube", ".ssh", "netrc", "pass", "pypirc", "token",
];

/// How the names of text files start that are [certainly](Secrecy::Certain) secret in their place.
#[rustfmt::skip]
const NAME_STARTS: [&str; 15] = [
    ".env", ".dev.vars", "id_", ".netrc", ".pgpass", ".my.cnf", ".git-credentials", ".pypirc",
    ".vault-token", ".s3cfg", ".databrickscfg", ".npmrc", ".credentials", "credentials", "master.key",
];

/// How sure it is that a file holds credentials.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Secrecy {
    /// Files of this name often do.
    Likely,
    /// That is what it is for.
    Certain,
}

/// Whether a file holds credentials. `path` is from the project's root if the file is in the project,
/// or else starts with `~/` or `/`.
pub fn secrecy(path: &str) -> Option<Secrecy> {
    let name = name(path);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if path.split('/').any(|part| part == ".ssh") {
        let is_public =
            extension == "pub" || path.split('/').any(|part| listed(PUBLIC_IN_SSH, part));
        return (!is_public).then_some(Secrecy::Certain);
    }
    if is_login(path) {
        return Some(Secrecy::Certain);
    }
    if is_source(name) || is_template(name) || words(name).any(|word| listed(SHAREABLE_WORDS, word))
    {
        return None;
    }
    let is_sample = path.split('/').any(|part| listed(SAMPLE_FOLDERS, part));
    let is_ssh_key =
        ["id_rsa", "id_ed25519", "id_ecdsa", "id_dsa"].iter().any(|key| name.starts_with(key));
    let is_certain = is_env_file(name) && !is_fixture(path)
        || name == ".dev.vars"
        || is_ssh_key && !is_sample
        || path.starts_with("/proc/") && name == "environ"
        || path.starts_with("/etc/ssh/") && name.ends_with("_key");
    let is_data = listed("json yaml yml toml ini properties tfvars", extension);
    let is_likely =
        listed("env key pem p12 p8 pfx jks keystore ppk kdbx tfstate kubeconfig", extension)
            && !listed("debug.keystore go.env", name)
            && !path.starts_with("/etc/ssl/certs/")
            || listed("kubeconfig terraform.tfstate.backup", name)
            || name == "login data"
            || is_data && is_named_for_secrets(name)
            || is_in_secrets_folder(path);
    match is_certain {
        true => Some(Secrecy::Certain),
        false => (is_likely && !is_sample).then_some(Secrecy::Likely),
    }
}

/// Whether a text starts, in any case, as the name of a secret file does. It is far quicker than
/// [`secrecy`], and misses the logins that have an everyday name, such as `.kube/config`.
pub fn starts_like_secret_name(text: &[u8]) -> bool {
    let starts = |start: &&str| {
        text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
    };
    matches!(text, [b'.' | b'i' | b'I' | b'c' | b'C' | b'm' | b'M', ..])
        && NAME_STARTS.iter().any(starts)
}

fn is_login(path: &str) -> bool {
    let is_in = |login: &str| {
        let is_whole = |(start, _): (usize, &str)| {
            let (before, after) = (&path[..start], &path[start + login.len()..]);
            (before.is_empty() || before.ends_with('/'))
                && (after.is_empty() || after.starts_with('/'))
        };
        path.contains(login) && path.match_indices(login).any(is_whole)
    };
    let is_hidden_or_system =
        path.starts_with(['/', '~', '.']) || path.contains("/.") || path.ends_with(".key");
    is_hidden_or_system && !is_fixture(path) && LOGINS.split(' ').any(is_in)
        || path.strip_prefix("~/").is_some_and(|rest| listed(LOGINS_IN_HOME, rest))
}

/// Whether a path from the project's root is that of a test's data.
pub fn is_fixture(path: &str) -> bool {
    !path.starts_with(['/', '~'])
        && path.split('/').any(|part| listed("fixtures __fixtures__ testdata test-data", part))
}

fn is_named_for_secrets(name: &str) -> bool {
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    let parts = [
        "service-account-key",
        "service_account",
        "serviceaccountkey",
        "client_secret",
        "adminsdk",
    ];
    listed("secrets kubeconfig", stem)
        || stem.ends_with("credentials")
        || name.ends_with(".json")
            && (stem.ends_with("-key")
                || stem.contains("service-account")
                || parts.iter().any(|part| stem.contains(part)))
}

/// Whether a name is that of `.env` or a variant of it, other than a template.
pub fn is_env_file(name: &str) -> bool {
    name.strip_prefix(".env").is_some_and(|rest| {
        rest.is_empty()
            || rest.starts_with(['.', '-', '_']) && !is_source(name) && !is_template(name)
    })
}

/// Whether a name is that of `.env.example`, `env.sample` or the like.
pub fn is_env_template(name: &str) -> bool {
    words(name).any(|word| word == "env") && is_template(name)
}

/// Whether a path is that of a `secrets/` folder, or of data in one.
pub fn is_in_secrets_folder(path: &str) -> bool {
    let name = name(path);
    let Some(depth) = path.split('/').position(|part| part == "secrets" || part == ".secrets")
    else {
        return false;
    };
    let is_package = path.split('/').take(depth).any(|part| listed(CODE_FOLDERS, part));
    let is_key =
        name.rsplit_once('.').is_some_and(|(_, extension)| listed("key pem env txt", extension));
    (is_key || !is_package) && !is_source(name) && !is_template(name) && !listed(SCAFFOLDING, name)
}

/// Whether a name is that of source code or prose.
pub fn is_source(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| listed(SOURCE_EXTENSIONS, extension))
}

fn is_template(name: &str) -> bool {
    words(name).any(|word| listed(TEMPLATE_WORDS, word))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', '-', '_'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_secret_file_in_a_repository_has_a_telltale() {
        let secret = ".env api/.env.local prod.env .dev.vars deploy/id_rsa tls/server.key a.pem a.p12 \
            a.p8 a.pfx a.jks a.ppk a.keystore .netrc .pgpass .pypirc .vault-token credentials.json \
            secrets/db.yaml config/secrets.yml gcp-key.json service-account.json terraform.tfstate \
            kubeconfig .ssh/deploy config/master.key";
        for path in secret.split(' ') {
            assert!(secrecy(path).is_some(), "{path}");
            assert!(TELLTALES.iter().any(|word| path.contains(word)), "{path}");
        }
    }

    #[test]
    fn every_hidden_login_file_passes_the_quick_test() {
        let is_file =
            |login: &&str| !login.contains('/') && !listed(".gnupg .password-store", login);
        let hidden = LOGINS.split(' ').filter(|login| login.starts_with('.')).filter(is_file);
        for name in hidden.chain(NAME_STARTS) {
            assert!(starts_like_secret_name(name.as_bytes()), "{name}");
            assert!(starts_like_secret_name(name.to_uppercase().as_bytes()), "{name}");
        }
    }

    #[test]
    fn look_alikes_are_no_secret() {
        let plain = ".env.example src/env.ts .envrc .npmrc ca.pem id_rsa.pub tests/a.key logins.json \
            chart/templates/secrets.yaml secrets.enc.yaml pkg/secrets/store.go ~/.ssh/config ~/.aws/config";
        for path in plain.split(' ') {
            assert_eq!(secrecy(path), None, "{path}");
        }
    }
}

//! Python's imports, and the packages that provide them.

use hookcage_sdk::listed;

use super::tokens::Token::{Mark, Text, Word};
use super::tokens::Tokens;
use super::{Language, Names};
use crate::dependency::until;

/// Modules that come from packages of other names.
const PROVIDERS: &[(&str, &str)] = &[
    ("Bio", "biopython"),
    ("Crypto", "pycryptodome pycrypto"),
    ("Cryptodome", "pycryptodomex"),
    ("MySQLdb", "mysqlclient"),
    ("OpenSSL", "pyOpenSSL"),
    ("PIL", "Pillow"),
    ("attr", "attrs"),
    ("bs4", "beautifulsoup4"),
    ("cv2", "opencv-python opencv-python-headless opencv-contrib-python"),
    ("dateutil", "python-dateutil"),
    ("dns", "dnspython"),
    ("docx", "python-docx"),
    ("dotenv", "python-dotenv"),
    ("fitz", "PyMuPDF"),
    ("git", "GitPython"),
    ("github", "PyGithub"),
    ("google.protobuf", "protobuf"),
    ("googleapiclient", "google-api-python-client"),
    ("grpc", "grpcio"),
    ("jose", "python-jose"),
    ("jwt", "PyJWT"),
    ("kafka", "kafka-python"),
    ("magic", "python-magic"),
    ("nacl", "PyNaCl"),
    ("pkg_resources", "setuptools"),
    ("pptx", "python-pptx"),
    ("psycopg2", "psycopg2-binary"),
    ("rest_framework", "djangorestframework"),
    ("serial", "pyserial"),
    ("skimage", "scikit-image"),
    ("sklearn", "scikit-learn"),
    ("slugify", "python-slugify"),
    ("websocket", "websocket-client"),
    ("yaml", "PyYAML"),
    ("zmq", "pyzmq"),
];

/// Modules that many packages share, as `google.cloud.storage` is from `google-cloud-storage`.
const NAMESPACES: &str = "azure backports google jaraco opentelemetry ruamel zope";

/// The standard modules whose names packages have too.
pub const STANDARD: &str = "argparse array ast asyncio base64 calendar cmd collections copy csv \
    dataclasses datetime decimal email enum glob gzip hashlib hmac html http inspect io json locale \
    logging math os pathlib pickle platform queue random re secrets select signal socket sqlite3 \
    ssl statistics string subprocess sys tempfile time token typing urllib uuid xml zlib";

/// The most parts of a module's name that can belong to a package's.
const DEEPEST: usize = 4;

pub fn imports(source: &str, names: &mut Names) {
    for module in &modules(source) {
        let root = until(module, ".");
        let depth = if root.len() < module.len() && listed(NAMESPACES, root) { DEEPEST } else { 1 };
        let ends = module.match_indices('.').map(|(end, _)| end).chain([module.len()]);
        for name in ends.take(depth).map(|end| &module[..end]) {
            let providers = PROVIDERS.iter().filter(|(provided, _)| *provided == name);
            for package in providers.flat_map(|(_, packages)| packages.split(' ')).chain([name]) {
                names.insert(package.into());
            }
        }
    }
}

/// The modules that a package is imported as.
pub fn modules_of(package: &str) -> impl Iterator<Item = &str> {
    let provided = PROVIDERS.iter().filter(move |(_, packages)| listed(packages, package));
    provided.map(|(module, _)| *module).chain([package])
}

fn modules(source: &str) -> Vec<String> {
    #[derive(PartialEq)]
    enum Clause {
        None,
        From,
        Import,
    }
    let mut found = Vec::new();
    let mut tokens = Tokens::new(source, Language::Python);
    let mut recent = [Mark(b';'); 2];
    let (mut clause, mut in_brackets) = (Clause::None, false);
    // What `from` names, with a dot after it, and the dotted name that is being read.
    let (mut parent, mut name) = (String::new(), String::new());
    loop {
        let token = tokens.next();
        let starts = tokens.starts_line && !in_brackets || matches!(recent[1], Mark(b';' | b':'));
        if clause == Clause::Import && (starts || matches!(token, None | Some(Mark(b',' | b')')))) {
            let is_shared = parent.is_empty() || listed(NAMESPACES, until(&parent, "."));
            found.push(if is_shared { [&*parent, &name].concat() } else { parent.clone() });
            name.clear();
        }
        let Some(token) = token else { return found };
        if starts {
            (clause, in_brackets) = (Clause::None, false);
            parent.clear();
            name.clear();
        }
        match (token, &recent) {
            (Word("from"), _) if starts => clause = Clause::From,
            (Word("import"), _) if starts => clause = Clause::Import,
            (Text(module), [Word("import_module" | "__import__"), Mark(b'(')]) => {
                found.push(module.into());
            }
            _ if clause == Clause::None => {}
            (Word("import"), _) => {
                parent = [&name[..name.floor_char_boundary(100)], "."].concat();
                name.clear();
                clause = Clause::Import;
            }
            (Word("as"), _) | (_, [_, Word("as")]) => {}
            (Word(part), _) => name.push_str(part),
            (Mark(b'.'), _) => name.push('.'),
            (Mark(mark @ (b'(' | b')')), _) => in_brackets = mark == b'(',
            _ => {}
        }
        recent = [recent[1], token];
    }
}

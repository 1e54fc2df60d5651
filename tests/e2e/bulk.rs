//! Large inputs of many shapes, for the tests of limits and for the benchmark.

/// A name, and the text of each numbered piece.
pub type Shape = (&'static str, fn(usize) -> String);

/// What large files are made of.
pub const TEXTS: [Shape; 9] = [
    ("search results", |n| format!("./.venv/key{n}.py:{n}:process.env.A-{n} = b\n")),
    ("code", |n| format!("fn total_{n}(cart: &Cart) -> u32 {{ cart.sum() + {n} }} // per token\n")),
    ("minified", |n| format!("{{\"key\":\"k{n}\",\"token\":\"word\",\"password\":\"\"}},")),
    ("lock file", |n| {
        format!(
            "  \"integrity\": \"sha512-{}\",\n  \"url\": \"https://a.example/{n}\",\n",
            noise(n)
        )
    }),
    ("base64", noise),
    ("table", |n| format!("{n},user{n}@example.com,2027-01-31,{}.50\r\n", n % 997)),
    ("Japanese", |n| format!("第{n}章、合計を計算する。\n")),
    ("blank lines", |_| "\n".repeat(100)),
    ("near misses", |n| format!("api_key_{n} = get(\"sk-\", \"ghp_\", \"eyJh\", \"http://a:\")\n")),
];

/// What long commands are made of. Each piece can be followed by another command.
pub const COMMANDS: [Shape; 8] = [
    ("lines", |n| format!("echo line {n} >> notes.txt\n")),
    ("chain", |n| format!("test -d d{n} && ")),
    ("pipeline", |_| "cat | ".into()),
    ("substitutions", |n| format!("echo \"$(date +{n})\"\n")),
    ("files", |n| format!("cp a{n} b{n}; rm a{n}\n")),
    ("documents", |n| format!("cat > f{n} <<'END'\nline\nEND\n")),
    ("branches", |n| format!("if test -f a{n}; then V{}={}; fi\n", n % 8, n % 3)),
    ("comments", |n| format!("# step {n}\n")),
];

/// What large patches are made of, after the header of an update.
pub const PATCHES: [Shape; 3] = [
    ("lines", |n| format!("+let total_{n} = cart.sum();\n")),
    ("chunks", |n| format!("@@\n context {n}\n-old\n+new\n")),
    ("files", |n| format!("+x\n*** Update File: src/f{n}.rs\n")),
];

pub const TRANSCRIPT_ROW: fn(usize) -> String = |n| {
    let call =
        format!(r#"{{"type":"tool_use","name":"Bash","input":{{"command":"make part{n}"}}}}"#);
    format!("{{\"type\":\"assistant\",\"message\":{{\"content\":[{call}]}}}}\n")
};

/// Whole pieces, of at least this many bytes in all.
pub fn repeated(piece: fn(usize) -> String, bytes: usize) -> String {
    let (mut text, mut numbers) = (String::new(), 0..);
    while text.len() < bytes {
        text.extend(numbers.next().map(piece));
    }
    text
}

/// A patch that is `body`, and then `last`.
pub fn patch(body: &str, last: &str) -> String {
    format!("*** Begin Patch\n*** Update File: src/a.rs\n{body}+x\n{last}*** End Patch\n")
}

/// Random-looking characters, as in a digest.
fn noise(seed: usize) -> String {
    use rand::distr::{Alphanumeric, SampleString};
    let mut random = <rand::rngs::SmallRng as rand::SeedableRng>::seed_from_u64(seed as u64 + 9);
    Alphanumeric.sample_string(&mut random, 86)
}

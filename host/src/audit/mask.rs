//! Takes secrets out of text that is kept.
//!
//! A guard must not cry wolf, so the search for credentials passes short and wordy passwords. A log
//! can afford to lose a harmless word, so here any value under a telling name goes too.

use std::ops::Range;

use hookcage_matching::listed;

const MASK: &str = "[masked]";

/// How far past the end of what is kept a secret is still followed.
const MARGIN: usize = 8192;

/// A name that holds one of these, or whose last word is one of the next, is a secret's.
const TELLING: [&str; 9] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "credential",
    "authorization",
    "cookie",
];
const LAST_WORDS: &str = "key pass pwd pw auth pat sig signature bearer";

/// Programs, and their short options that take a password, as the next word or else attached.
const OPTIONS: [(&str, &str, bool); 5] = [
    ("mysql mysqldump mysqladmin mariadb mariadb-dump 7z rar unrar", "-p", false),
    ("sshpass login mongo mongosh mongodump mongorestore", "-p", true),
    ("redis-cli", "-a", true),
    ("zip unzip sqlcmd mosquitto_pub mosquitto_sub", "-P", true),
    ("secret", "--body", true),
];

/// A command with one of these takes a secret on its input.
const FROM_INPUT: [&str; 5] = ["-stdin", "--with-token", "sudo -S", "chpasswd", " secret "];

/// About the first `most` bytes of a text, without its secrets.
pub fn masked(text: &str, most: usize) -> String {
    let mut seen = &text[..text.floor_char_boundary(most + MARGIN)];
    if seen.len() < text.len() {
        // Half a secret would not be known for one.
        seen = seen.trim_end_matches(|c: char| !c.is_whitespace() && !"\"',".contains(c));
    }
    let found = hookcage_credentials::find(seen).into_iter();
    let known = found.map(|secret| (secret.range, hookcage_credentials::marker(secret.kind)));
    let mut all =
        Vec::from_iter(known.chain(named(seen).into_iter().map(|range| (range, MASK.into()))));
    all.sort_by_key(|(range, _)| range.start);
    let (mut kept, mut done) = (String::new(), 0);
    for (range, mark) in all {
        if range.start >= done {
            kept.extend([&seen[done..range.start], &mark]);
        }
        done = done.max(range.end);
    }
    kept += &seen[done..];
    if kept.len() > most || seen.len() < text.len() {
        kept.truncate(kept.floor_char_boundary(most));
        kept.push('…');
    }
    kept
}

/// The values that their names give away.
fn named(text: &str) -> Vec<Range<usize>> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let takes_input = FROM_INPUT.iter().any(|sign| text.contains(sign));
    let (mut found, mut previous, mut done) = (Vec::new(), "", 0);
    let mut option: Option<(&str, bool)> = None;
    for name in text.split(|c| !is_in_name(c)).filter(|name| !name.is_empty()) {
        let Some(at) = text.substr_range(name).filter(|at| at.start >= done) else { continue };
        let rest = &text[at.end..];
        let next = Some(rest.trim_start_matches(' ')).filter(|next| next.len() < rest.len());
        let assigned =
            rest.trim_start_matches(['\\', '"', '\'', ']', ' ']).strip_prefix(['=', ':']);
        let assigned = assigned.map(|value| value.trim_start_matches([' ', '>']));
        let is_quoted = |value: &&str| value.starts_with(['"', '\'']);
        let start = match option {
            Some((flag, true)) if name == flag => next,
            Some((flag, _)) if name.starts_with(flag) => Some(&text[at.start + flag.len()..]),
            _ if takes_input && listed("echo printf", name) => next,
            _ if let Some(address) = rest.strip_prefix("://") => {
                let host = address.split(|c: char| c.is_whitespace() || "/\"'".contains(c)).next();
                let login = host.and_then(|host| host.rsplit_once('@')?.0.split_once(':'));
                login.map(|(_, password)| password)
            }
            _ if listed("-u --user", name) => (assigned.or(next))
                .and_then(|login| {
                    login
                        .split_once([':', ' '])
                        .filter(|(user, _)| login[user.len()..].starts_with(':'))
                })
                .map(|(_, password)| password),
            _ if name.eq_ignore_ascii_case("by") => next.filter(is_quoted),
            _ if is_telling(name) => assigned.or(next.filter(|next| {
                (name.starts_with('-') || previous == "set" || is_quoted(next))
                    && !next.starts_with('-')
            })),
            _ => None,
        };
        let is_header = listed("authorization cookie bearer", &name.to_ascii_lowercase());
        let is_line = is_header || takes_input && listed("echo printf", name);
        if let Some(value) = start.and_then(|start| text.substr_range(value(start, is_line))) {
            done = value.end;
            found.extend((!value.is_empty()).then_some(value.into()));
        }
        let program = OPTIONS.iter().find(|(programs, ..)| listed(programs, name));
        option = program.map(|(_, flag, is_apart)| (*flag, *is_apart)).or(option);
        previous = name;
    }
    found
}

fn is_telling(name: &str) -> bool {
    let last = name.rfind(|c: char| "_-.".contains(c)).map_or(name, |at| &name[at + 1..]);
    let hump = last.rfind(char::is_uppercase).map_or(last, |at| &last[at..]);
    let name = name.to_ascii_lowercase();
    TELLING.iter().any(|word| name.contains(word))
        || [last, hump].iter().any(|word| listed(LAST_WORDS, &word.to_ascii_lowercase()))
}

/// The value at the start of a text: what is in quotes, or else a word or the rest of a line.
/// A variable's name is no secret.
fn value(text: &str, is_line: bool) -> &str {
    let quotes = ["\\\"", "\"", "'"].into_iter();
    let (text, end) =
        match quotes.filter_map(|quote| Some((quote, text.strip_prefix(quote)?))).next() {
            Some((quote, rest)) if !is_line || !rest.starts_with('%') => {
                let mut ends = rest.match_indices(quote).map(|(at, _)| at);
                (rest, ends.find(|at| !rest[..*at].ends_with('\\')))
            }
            Some(_) => (text, text.find(['|', '\n'])),
            None if is_line => (text, text.find(|c| "\"'|\n".contains(c))),
            None => (text, text.find(|c: char| c.is_whitespace() || "\"'&;|".contains(c))),
        };
    let value = text[..end.unwrap_or(text.len())].trim_end_matches(['\\', ' ']);
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.chars().all(|c| c.is_ascii_uppercase() || "_{}".contains(c)));
    if is_variable || value.starts_with("[REDACTED") { &value[..0] } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wordy_secret_goes_wherever_its_name_gives_it_away() {
        for (text, expected) in [
            ("PGPASSWORD=sesame psql db", "PGPASSWORD=# psql db"),
            ("export API_KEY='open sesame'; ls", "export API_KEY='#'; ls"),
            ("tool --password sesame --user me", "tool --password # --user me"),
            ("tool --db-pass=sesame", "tool --db-pass=#"),
            ("mysql -u root -psesame shop", "mysql -u root -p# shop"),
            ("docker login -u me -p sesame", "docker login -u me -p #"),
            ("redis-cli -a sesame ping", "redis-cli -a # ping"),
            ("curl -u me:sesame x.example", "curl -u me:# x.example"),
            ("curl -H 'Authorization: Basic c2Vz' x", "curl -H 'Authorization: #' x"),
            ("curl 'x.example/?a=1&token=sesame&b=2'", "curl 'x.example/?a=1&token=#&b=2'"),
            ("git clone https://me:sesame@x.example/a", "git clone https://me:#@x.example/a"),
            (
                "echo sesame | docker login --password-stdin",
                "echo # | docker login --password-stdin",
            ),
            ("npm config set _authToken sesame", "npm config set _authToken #"),
            ("psql -c \"alter user a password 'sesame'\"", "psql -c \"alter user a password '#'\""),
            (r#"{"privateKey":"a \"b\" c","n":1}"#, r##"{"privateKey":"#","n":1}"##),
            (r#"{"body":"{\"secret\": \"sesame\"}"}"#, r##"{"body":"{\"secret\": \"#\"}"}"##),
        ] {
            assert_eq!(masked(text, 100), expected.replace('#', MASK));
        }
    }

    #[test]
    fn the_rest_stays() {
        for text in [
            "mkdir -p src && git push -u origin main",
            "grep -rn token src/tokenizer.rs",
            "TOKEN=$GH_TOKEN gh pr list",
            "git commit -m 'Reset the password form'",
            "curl http://localhost:3000/a@b",
        ] {
            assert_eq!(masked(text, 100), text);
        }
    }

    #[test]
    fn no_cut_uncovers_a_part_of_a_secret() {
        let text = format!("{} TOKEN=sesame {}", "é".repeat(20), "a ".repeat(MARGIN));
        for most in 0..80 {
            let kept = masked(&text, most);
            assert!(kept.ends_with('…') && !kept.contains("=s") && kept.len() <= most + 3);
        }
    }
}

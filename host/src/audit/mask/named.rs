//! Finds the values that their name or their place in a command gives away.
//!
//! It reads flat text, so it also sees into quoted scripts, headers and SQL.

use std::ops::Range;

use hookcage_matching::listed;

/// A name that holds one of these, ends in the next, or has one of the last as its last word, is a secret's.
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
const ENDING: &str = "pass";
const LAST_WORDS: &str = "key pwd pw auth pat sig signature";

/// Words of a command, an option that then takes a secret, and whether it can be the next word.
const OPTIONS: [(&str, &str, bool); 6] = [
    ("mysql mysqldump mysqladmin mariadb mariadb-dump 7z rar unrar", "-p", false),
    ("sshpass login mongo mongosh mongodump mongorestore", "-p", true),
    ("redis-cli", "-a", true),
    ("zip unzip sqlcmd mosquitto_pub mosquitto_sub", "-P", true),
    ("secret", "--body -b", true),
    ("vault", "login", true),
];

/// A pipeline with one of these takes a secret on its input.
const FROM_INPUT: [&str; 7] =
    ["-stdin", "--with-token", "sudo -S", "chpasswd", "secret set", "secret put", "secret create"];

pub fn is_telling(name: &str) -> bool {
    let last = name.rsplit(['_', '-', '.']).next().unwrap_or(name);
    let hump = last.rfind(char::is_uppercase).map_or(last, |at| &last[at..]);
    let name = name.to_ascii_lowercase();
    TELLING.iter().any(|word| name.contains(word)) && !name.contains("tokeniz")
        || name.ends_with(ENDING)
        || [last, hump].iter().any(|word| listed(LAST_WORDS, &word.to_ascii_lowercase()))
}

pub fn values(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let pipelines =
        text.split([';', '\n']).flat_map(|part| part.split("&&")).flat_map(|part| part.split("||"));
    for pipeline in pipelines {
        let takes_input = FROM_INPUT.iter().any(|sign| pipeline.contains(sign));
        let mut context = Context { text, takes_input, previous: "", option: None };
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
        let names = pipeline.split(|c| !is_in_name(c)).filter(|name| !name.is_empty());
        for name in names.chain(pipeline.matches("<<<").filter(|_| takes_input)) {
            let Some(at) = text.substr_range(name) else { continue };
            if found.last().is_none_or(|last| !last.contains(&at.start)) {
                let value = context.value_after(name, at.into()).filter(|value| !is_public(value));
                found.extend(value.and_then(|value| text.substr_range(value)).map(Range::from));
                context.pass(name);
            }
        }
    }
    found
}

/// What has come before a name in its pipeline.
struct Context<'a> {
    text: &'a str,
    takes_input: bool,
    previous: &'a str,
    option: Option<(&'static str, bool)>,
}

impl<'a> Context<'a> {
    fn pass(&mut self, name: &'a str) {
        let program = OPTIONS.iter().find(|(words, ..)| listed(words, name));
        self.option = program.map(|(_, options, is_apart)| (*options, *is_apart)).or(self.option);
        self.previous = name;
    }

    fn value_after(&self, name: &str, at: Range<usize>) -> Option<&'a str> {
        let (before, rest) = (&self.text[..at.start], &self.text[at.end..]);
        let next = rest
            .strip_prefix(' ')
            .map(str::trim_start)
            .filter(|next| !next.starts_with(['-', '<']));
        let is_quoted = |value: &&str| value.starts_with(['"', '\'']);
        let is_user = name == "--user"
            || name.starts_with('-') && !name.starts_with("--") && name.contains('u');
        let password = |login: &'a str| Some(login.split_once(':')?.1);
        let assigned =
            rest.trim_start_matches(['\\', '"', '\'', ']', ' ']).strip_prefix(['=', ':']);
        let given =
            next.filter(|next| name.starts_with('-') || self.previous == "set" || is_quoted(next));
        match self.option {
            Some((options, true)) if listed(options, name) => next.map(word),
            Some((option, _)) if option.len() == 2 && name.starts_with(option) => {
                Some(word(&self.text[at.start + 2..]))
            }
            _ if name == "<<<" => Some(word(rest.trim_start())),
            _ if self.takes_input && listed("echo printf", name) => {
                rest.split(['|', ';', '\n']).next().map(str::trim)
            }
            _ if let Some(address) = rest.strip_prefix("://") => {
                let login = word(address).split('/').next()?.rsplit_once('@')?.0;
                password(login).or(name.starts_with("http").then_some(login))
            }
            _ if is_user && !is_telling(name) => password(word(next.unwrap_or(rest))),
            _ if name.eq_ignore_ascii_case("by") => next.filter(is_quoted).map(word),
            _ if name == "Bearer" => next.map(word),
            _ if assigned.or(given).is_none() || rest.starts_with("::") || !is_telling(name) => {
                None
            }
            // In `grep "TOKEN="` the quote ends the name's text, and starts no value.
            _ if rest
                .strip_prefix(['=', ':'])
                .is_some_and(|after| is_quoted(&after) && before.ends_with(&after[..1])) =>
            {
                None
            }
            _ if let Some(value) = assigned => {
                let value = value.trim_start_matches([' ', '>']);
                let is_header = listed("authorization cookie", &name.to_ascii_lowercase())
                    && !is_quoted(&value);
                if is_header { value.split(['"', '\'', '\n']).next() } else { Some(word(value)) }
            }
            _ => given.map(word),
        }
    }
}

/// What is in the quotes that a text starts with, or else its first word.
fn word(text: &str) -> &str {
    let text = text.strip_prefix('$').filter(|rest| rest.starts_with('\'')).unwrap_or(text);
    let quoted =
        ["\\\"", "\"", "'"].into_iter().find_map(|quote| Some((quote, text.strip_prefix(quote)?)));
    let (text, end) = match quoted {
        Some((quote, rest)) => (
            rest,
            rest.match_indices(quote).map(|(at, _)| at).find(|at| !rest[..*at].ends_with('\\')),
        ),
        None => (text, text.find(|c: char| c.is_whitespace() || "\"'&;|".contains(c))),
    };
    text[..end.unwrap_or(text.len())].trim_end_matches('\\')
}

/// A variable's name is no secret, nor is what stands in for one.
fn is_public(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || "_{}".contains(c));
    value.is_empty()
        || value.strip_prefix('$').is_some_and(is_name)
        || value.starts_with("[REDACTED")
}

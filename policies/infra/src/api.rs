//! Destructive calls over HTTP, and the names of destructive operations.

use hookcage_sdk::listed;

use crate::command::Command;
use crate::names::{self, find, fits, is_temporary, words};
use crate::sql::{Harm, Session};
use crate::target::Scope;

/// Programs, their options for the method, and their other options that take a value.
#[rustfmt::skip]
const CLIENTS: &[(&str, &str, &str)] = &[
    ("curl curlie", "-X --request", "-d -H -u -o -F -A -b -c -e -m -w -x -T --data --data-raw --data-binary --data-urlencode --json --header --user --output --form --max-time --connect-timeout --retry --cacert --cert --key --proxy --resolve"),
    ("wget", "--method", "-O -o --header --post-data --body-data --user --password"),
    ("http https xh xhs", "", "-a -A -o --auth --auth-type --raw --session"),
    ("gh glab", "-X --method", "-f -F -H -q -t --field --raw-field --header --jq --input --hostname"),
    ("az", "-m --method", "-b --body --headers"),
];

const LOCAL: &str = "localhost *.localhost 127.* 0.0.0.0 [ host.docker.internal *.test";
/// Elasticsearch, Qdrant, CouchDB, Meilisearch and ClickHouse, whose data counts on any host.
const DATABASE_PORTS: &str = "*:9200 *:6333 *:5984 *:7700 *:8123";
const DESTROYS: &str = "delete destroy drop purge wipe truncate terminate remove reset flush \
    flushall flushdb teardown prune erase nuke";
/// What holds much data or runs a service, in the singular.
const RESOURCES: &str = "project volume database db schema table collection index indice indexe \
    repo repository repositorie bucket cluster instance server droplet machine vm namespace stack \
    app application service environment site zone domain org organization workspace dataset \
    snapshot backup disk tenant account pvc deployment function topic queue stream postgres redis \
    infrastructure branch branche all everything flushall flushdb";
/// What is cheap to lose or to make again, in the singular.
const DETAILS: &str = "comment label cache reaction issue item card field member collaborator \
    assignee reviewer tag hook webhook session logout draft message note notification subscription \
    artifact run variable row record doc document file page task ticket event view filter column \
    pull pr review star invitation ref breakpoint cookie password memory";

/// What an HTTP call would do.
pub enum Call {
    /// It destroys what the text says.
    Destroys(String),
    /// It changes production, which the text names.
    Changes(String),
}

/// The first of `words` that is in a list, in the singular or the plural.
fn noun<'a>(words: &'a [String], list: &str) -> Option<&'a str> {
    let is_listed = |word: &&str| listed(list, word) || listed(list, word.trim_end_matches('s'));
    words.iter().map(String::as_str).find(is_listed)
}

/// Whether a name is about something that is cheap to lose, such as a comment.
pub fn is_detail(words: &[String]) -> bool {
    noun(words, DETAILS).is_some()
}

/// The verb and the resource of an operation such as `volumeDelete`, if it destroys one.
pub fn destruction(words: &[String]) -> Option<String> {
    let (verb, resource) = (find(words, DESTROYS)?, noun(words, RESOURCES)?);
    let is_sweep = resource == "all" && noun(words, "row record document").is_some();
    let is_unlinking = verb == "remove" && find(words, "from").is_some();
    (is_sweep || !is_detail(words) && !is_unlinking).then(|| format!("{verb} {resource}"))
}

/// The first destructive mutation in a GraphQL request.
pub fn mutation(body: &str) -> Option<String> {
    let (_, mutation) = body.split_once("mutation")?.1.split_once('{')?;
    let calls = mutation.split_inclusive('(').filter_map(|text| text.strip_suffix('('));
    let is_break = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let mut names = calls.filter_map(|text| text.trim_end().rsplit(is_break).next());
    names.find_map(|name| destruction(&words(name)))
}

/// What a command's HTTP call would do, if it makes one.
pub fn judge(scope: &Scope, command: &Command) -> Option<Call> {
    let (programs, method, valued) = CLIENTS.iter().find(|row| listed(row.0, command.program))?;
    let args = command.options(&[*method, *valued].join(" "));
    let mut operands = args.operands.as_slice();
    let mut method = args.value(method).map(|method| method.to_ascii_uppercase());
    let is_cli = listed("gh glab az", command.program);
    if is_cli {
        operands = operands.split_first().filter(|(verb, _)| listed("api rest", verb))?.1;
    } else if programs.starts_with("http") {
        let first = args.operand(0).to_ascii_uppercase();
        if listed("GET HEAD POST PUT PATCH DELETE", &first) {
            (method, operands) = (Some(first), &operands[1..]);
        }
        operands = operands.get(..1)?;
    }
    let input = command.run.input_text();
    let values = args.options.iter().filter_map(|(_, value)| *value);
    let bodies = values.chain(args.operands.iter().copied()).chain([input.as_str()]);
    let sent = bodies.clone().find_map(mutation).or_else(|| bodies.clone().find_map(statement));
    let forces = command.words.contains(&"force=true")
        && command.words.iter().any(|word| word.contains("/refs/"));
    if is_cli && forces {
        return Some(Call::Destroys("a forced update of a branch".into()));
    }
    let method = method.unwrap_or_default();

    operands.iter().chain(args.values("--url --uri")).find_map(|url| {
        let address = url.split_once("://").map_or(*url, |(_, rest)| rest);
        let address = address.split(['?', '#']).next()?;
        let (server, path) = match is_cli {
            true => ("api", address),
            false => address.split_once('/').unwrap_or((address, "")),
        };
        let server = server.rsplit('@').next()?;
        let host = server.split(':').next()?;
        let is_local = (host.is_empty() || fits(LOCAL, host)) && !fits(DATABASE_PORTS, server);
        if is_local && command.run.host().and_then(|machine| scope.production(machine)).is_none() {
            return None;
        }
        let path = Vec::from_iter(path.split('/').filter(|part| !part.is_empty()));
        if let Some(what) = sent
            .clone()
            .filter(|_| !is_cli || path == ["graphql"])
            .or_else(|| route(&method, &path))
        {
            return Some(Call::Destroys(what));
        }
        let is_change = listed("PUT PATCH DELETE", &method) && !is_detail(&words(&path.join("/")));
        scope.production(server).filter(|_| is_change).map(Call::Changes)
    })
}

/// The destructive SQL in a body, which may be a JSON object.
fn statement(body: &str) -> Option<String> {
    let quoted = body.split("\"query\"").chain(body.split("\"sql\"").skip(1));
    let mut texts = quoted.map(|text| text.trim_start_matches([':', ' ', '"']));
    texts.find_map(|text| match Session::default().read(text.split("\"}").next()?) {
        Harm::Destroy(what) if names::says(text, "from table database schema set") => {
            Some(what.into())
        }
        _ => None,
    })
}

/// What a request to a path destroys.
fn route(method: &str, path: &[&str]) -> Option<String> {
    let (last, before) = path.split_last()?;
    if method != "DELETE" {
        let is_action = listed(DESTROYS, last) && !method.is_empty() && method != "GET";
        let action = is_action.then(|| destruction(&words(&path.join("/")))).flatten();
        return action.or((*last == "_delete_by_query").then(|| "delete by query".into()));
    }
    let tail = words(&path[path.len().saturating_sub(2)..].join("/").to_ascii_lowercase());
    let kind = before.last().map(|kind| words(kind)).unwrap_or_default();
    let resource = match path {
        _ if is_temporary(last) => None,
        [.., "repos", _, _] => Some("repository"),
        [.., "branches", _, "protection"] => Some("branch protection"),
        _ if path.windows(2).any(|pair| pair == ["refs", "heads"]) => Some("branch"),
        _ if noun(&kind, RESOURCES).is_some() && !is_detail(&kind) => noun(&kind, RESOURCES),
        _ if is_detail(&tail) => None,
        [_] => Some("index or collection"),
        _ => noun(&tail, RESOURCES),
    };
    resource.map(|resource| format!("DELETE {resource}"))
}

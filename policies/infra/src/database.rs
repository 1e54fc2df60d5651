//! Database clients and consoles, which are judged by the statements that they are given.

use hookcage_sdk::{Delete, Input, Run, is_rebuilt, listed};

use crate::command::{Command, Deed, Effect};
use crate::names::{fits, is_temporary};
use crate::sql::{Harm, Session, quoted};
use crate::target::Scope;

/// The language of a client's statements.
#[derive(Clone, Copy)]
enum Language {
    Sql,
    Redis,
    /// Calls on a driver or an ORM.
    Code,
}
use Language::{Code, Redis, Sql};

/// Programs, the operands of which one must be given, their language and their options with a value.
#[rustfmt::skip]
const CLIENTS: &[(&str, &str, Language, &str)] = &[
    ("psql pgcli usql", "", Sql, "-c -d -h -p -U -f -v -o"),
    ("mysql mariadb mycli mysqlsh cqlsh", "", Sql, "-e -h -u -P -D -f"),
    ("sqlite3 sqlite litecli duckdb sqlite-utils sqlplus cypher-shell trino beeline spark-sql impala-shell ysqlsh vsql", "", Sql, ""),
    ("sqlcmd clickhouse clickhouse-client snowsql snow", "", Sql, "-q -Q -S -d -i"),
    ("cockroach bq turso pscale influx", "sql query shell", Sql, "-e"),
    ("wrangler supabase prisma wp gcloud", "execute execute-sql query", Sql, "--file"),
    ("aws", "execute-statement start-query-execution", Sql, ""),
    ("heroku fly flyctl railway", "pg:psql psql connect", Sql, "-c -f"),
    ("manage.py rails console", "dbshell dbconsole db dbal:run-sql doctrine:query:sql", Sql, "-c"),
    ("redis-cli valkey-cli keydb-cli", "", Redis, "-h -p -a -n -u -s -r -i --user --pass --pattern --cacert --cert --key"),
    ("mongosh mongo", "", Code, "--eval -f --file"),
    ("rails manage.py django-admin artisan flask", "runner r console c shell shell_plus tinker", Code, "-c"),
];

const REDIS_WRITES: &str = "set setex setnx mset del unlink expire rename incr decr hset hmset \
    hdel lpush rpush lpop rpop ltrim lrem sadd srem zadd zrem xadd xdel xtrim shutdown replicaof \
    restore";
/// Calls that destroy data whatever they are given.
const DROPS: &str = "dropDatabase( drop_database( .drop() drop_all( dropAll( flushall( flushdb( \
    flushAll( drop_collection( dropCollection( :truncate( .truncate( .truncate_tables";
/// Calls that destroy data unless they are given a filter, or follow one.
const SWEEPS: &str = "deleteMany() deleteMany({}) delete_many({}) .remove({}) updateMany({}, \
    .delete_all .destroy_all .update_all .all().delete() .all().update( query()->delete()";
const CODE_WRITES: &str = ".insert .update .delete .remove .replaceOne .save .create .destroy \
    .drop .bulkWrite .findOneAnd >update( >delete( >save( :create(";

/// What a client's statements would do, if the program is a client.
pub fn judge<'a>(scope: &Scope, command: &Command<'a>) -> Option<Deed<'a>> {
    let &(_, _, language, valued) = CLIENTS.iter().find(|(programs, verbs, ..)| {
        listed(programs, command.program)
            && (verbs.is_empty() || command.words.iter().any(|word| listed(verbs, word)))
    })?;
    let args = command.options(valued);
    let mut session = Session::default();
    let mut read = |text: &str| match language {
        Sql => session.read(text),
        Redis => text.lines().map(redis).fold(Harm::Nothing, Harm::or),
        Code => code(text),
    };
    let values = args.options.iter().filter_map(|(_, value)| *value);
    // A statement that starts with a comment looks like an option.
    let values = values.chain(command.words.iter().copied().filter(|word| word.starts_with("-- ")));
    let given = match language {
        Redis => read(&args.operands.join(" ")),
        _ => values.chain(args.operands.clone()).map(&mut read).fold(Harm::Nothing, Harm::or),
    };
    let is_script = |word: &&str| fits("*.js *.rb", word) && !word.contains(' ');
    let unseen = args.has_exactly("-f --file") || args.operands.iter().any(is_script);
    let piped = match command.run.input() {
        Input::Text(text) => read(&text),
        Input::File(_) | Input::Pipe(_) => Harm::Write,
        _ if unseen => Harm::Write,
        _ => Harm::Nothing,
    };
    let is_file = listed("sqlite3 sqlite litecli duckdb sqlite-utils", command.program);
    let finds_test_keys = |run: Run| {
        run.options("--pattern").value("--pattern").is_some_and(|keys| is_temporary(keys))
    };
    let is_spare = matches!(language, Redis)
        && command.run.has_arg("$(…)")
        && scope.event.runs().any(finds_test_keys)
        || args.has_exactly("--local")
        || is_file && is_spare_file(scope, command);
    match given.or(piped) {
        _ if is_spare => None,
        Harm::Nothing => None,
        Harm::Write => Some(command.deed(Effect::Change, "")),
        Harm::Destroy(what) => Some(command.deed(Effect::Reset, &["with", what].join(" "))),
    }
}

/// Whether an embedded database is in memory or in a temporary folder.
fn is_spare_file(scope: &Scope, command: &Command) -> bool {
    let args = command.options("-cmd -c -init -separator");
    let Some(file) = args.operands.first() else { return true };
    let path = command.run.locate(file).unwrap_or_else(|| String::from(*file));
    let is_scratch = fits("/tmp/* /var/tmp/* /private/tmp/* /var/folders/*", scope.relative(&path));
    is_scratch || fits("*TMPDIR* *mktemp*", file)
}

/// Whether a file that is deleted is an embedded database with data that may matter.
pub fn is_kept_in(scope: &Scope, file: &Delete) -> bool {
    let path = scope.relative(file.written());
    fits("*.db *.sqlite *.sqlite3 *.duckdb", &path.to_ascii_lowercase())
        && !file.moved
        && (file.exists() || scope.production(path).is_some())
        && !(file.is_scratch() || is_temporary(path) || path.split('/').any(is_rebuilt))
}

/// Whether the only databases that a program's inline code names are temporary.
pub fn opens_spare_database(scope: &Scope, run: Run) -> bool {
    let input = run.input_text();
    let code = run.words().into_iter().chain([input.as_str()]);
    let places = ":memory: *.db *.sqlite* *.duckdb sqlite:* postgres* mysql* mongodb* redis:*";
    let is_place =
        |text: &&str| text.contains([':', '.']) && fits(places, text) && !text.contains(' ');
    let mut named = code.flat_map(|code| code.split(['\'', '"', '`'])).filter(is_place).peekable();
    named.peek().is_some() && named.all(|place| is_temporary(scope.relative(place)))
}

/// What a Redis command would do.
pub fn redis(line: &str) -> Harm {
    let verb = line.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    match verb.as_str() {
        "flushall" | "flushdb" => Harm::Destroy("a flush of every key"),
        "del" | "unlink" if line.contains("$(…)") => {
            Harm::Destroy("a delete of every key that a search finds")
        }
        "config" if line.to_ascii_lowercase().contains(" set ") => Harm::Write,
        verb if listed(REDIS_WRITES, verb) => Harm::Write,
        _ => Harm::Nothing,
    }
}

/// What calls on a driver or an ORM would do.
fn code(mut text: &str) -> Harm {
    let mut bare = String::new();
    while let Some(next) = text.chars().next() {
        let is_quote = matches!(next, '\'' | '"');
        text = &text[if is_quote { quoted(text, next as u8) } else { next.len_utf8() }..];
        bare.extend((next != ' ').then_some(next));
    }
    let judge = |line: &str| {
        let calls = |list: &str| list.split(' ').any(|call| line.contains(call));
        match calls(DROPS) || calls(SWEEPS) && !calls("where( filter( find( find_by") {
            true => Harm::Destroy("a call that deletes or rewrites all records"),
            false if calls(CODE_WRITES) => Harm::Write,
            false => Harm::Nothing,
        }
    };
    bare.split([';', '\n']).map(judge).fold(Harm::Nothing, Harm::or)
}

/// What a statement or a call that the host found in inline code would do.
pub fn query(session: &mut Session, text: &str) -> Harm {
    let is_name =
        |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_.()".contains(c));
    match text.strip_suffix("()").filter(is_name) {
        Some(_) => Harm::Destroy("a call that deletes all records"),
        None => session.read(text),
    }
}

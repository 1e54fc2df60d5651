//! The calls whose effects are known. To add one, add a line.

use crate::Language::{self, *};
use crate::Mode::{self, Append, Edit, Replace};
use Action::*;

/// Functions of one meaning. Lists of names are parted by spaces.
pub struct Call {
    pub languages: &'static [Language],
    /// The modules that they are in. `_` is the global scope. `*` is any object and `<kind>` is one
    /// that another call returned; such an object counts as the first argument.
    pub owners: &'static str,
    /// Their names, without JavaScript's `Sync`.
    pub names: &'static str,
    pub action: Action,
}

/// What a call does with its arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    /// Needs no brackets, and gives an object of this name.
    Alias(&'static str),
    /// Needs no brackets, and gives the command line, with this many items before the arguments.
    Arguments(usize),
    /// Gives the module that the first names.
    Import,
    /// Gives this environment variable, as an object of this kind.
    Variable {
        name: &'static str,
        kind: &'static str,
    },
    /// Gives the environment variable that the first names.
    Getenv,
    /// Gives the first.
    Same,
    /// Gives the first, as an object of this kind.
    Cast(&'static str),
    /// Gives something derived from them.
    Derive,
    /// Gives something that does not show what they hold.
    Conceal,
    /// Gives something derived from them, and a count.
    Counted,
    /// Joins paths into an object of this kind. With `restarts`, an absolute one drops those before.
    Join {
        kind: &'static str,
        restarts: bool,
    },
    /// Expands a leading `~`.
    Expand,
    Parent,
    /// Fills the fields that start with this sign.
    Format(char),
    Split,
    /// Joins a list with a separator, which come in either order.
    Glue,
    Slice,
    /// Gives the pairs of a dictionary.
    Entries,
    /// Gives the files that match a pattern.
    Glob,
    /// Gives the paths in a folder that match this prefix and then the second, or `*`.
    Below(&'static str),
    /// Gives the bare names in a folder.
    List,
    /// Gives some of the items of a list.
    Filter,
    /// Calls a function with each item of a list.
    Each,
    /// Calls a function with the first.
    Then,
    /// Opens the first in the mode that the second gives.
    Open,
    PerlOpen,
    /// Perl's `<HANDLE>`.
    ReadLine,
    Read,
    /// Reads a file and prints it.
    Show,
    Write(Mode),
    /// Deletes the first, with all below it if an option says so.
    Delete,
    /// Deletes the first, with all below it.
    DeleteTree,
    /// Deletes each.
    DeleteAll {
        recursive: bool,
    },
    Copy,
    Move,
    ChangeDirectory,
    /// Runs the first as shell text.
    Shell,
    /// Starts a program, through the shell if an option says so.
    Spawn,
    /// Runs one string as shell text, or several as a program.
    System,
    /// Runs the first as code.
    Evaluate,
    Fork,
    Print,
    /// Gives the standard input.
    Input,
    /// Sends them to the network, and gives the answer.
    Request,
    /// Decodes. If any words are given, only when an argument is one of them.
    Decode(&'static str),
    /// Sends a database the statement among them.
    Query,
    /// Empties a database or table.
    Wipe(When),
}

/// When a call empties a database or table.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    /// Its filter is missing or empty.
    Unfiltered,
    /// It is made on a class.
    OnModel,
    /// It is made on an object whose name ends like this.
    After(&'static str),
}

const fn call(
    languages: &'static [Language],
    owners: &'static str,
    names: &'static str,
    action: Action,
) -> Call {
    Call { languages, owners, names, action }
}

const ALL: &[Language] = &[Python, JavaScript, Perl, Ruby, Php];
const PY: &[Language] = &[Python];
const JS: &[Language] = &[JavaScript];
const PL: &[Language] = &[Perl];
const RB: &[Language] = &[Ruby];
const PHP: &[Language] = &[Php];

#[rustfmt::skip]
pub static CALLS: &[Call] = &[
    // Modules and surroundings
    call(PY, "_ importlib", "__import__ import_module", Import),
    call(JS, "_ process", "require import getBuiltinModule", Import),
    call(JS, "fs", "promises default", Alias("fs")),
    call(JS, "_", "fsp fs-extra graceful-fs", Alias("fs")),
    call(JS, "_", "node-fetch", Alias("fetch")),
    call(PY, "os", "environ", Alias("<env>")),
    call(JS, "process Bun Deno", "env", Alias("<env>")),
    call(&[Perl, Ruby, Php], "_", "ENV $ENV $_ENV $_SERVER", Alias("<env>")),
    call(ALL, "_ os", "getenv", Getenv),
    call(ALL, "<env>", "get fetch", Getenv),
    call(PY, "Path pathlib.Path", "home", Variable { name: "HOME", kind: "<path>" }),
    call(PY, "Path pathlib.Path", "cwd", Variable { name: "PWD", kind: "<path>" }),
    call(ALL, "os Dir", "home homedir", Variable { name: "HOME", kind: "" }),
    call(ALL, "os process Deno Dir Cwd FileUtils", "cwd getcwd pwd getwd", Variable { name: "PWD", kind: "" }),
    call(&[Perl, Php], "_", "cwd getcwd", Variable { name: "PWD", kind: "" }),
    call(ALL, "sys process", "argv", Arguments(1)),
    call(PHP, "_", "$argv", Arguments(1)),
    call(&[Perl, Ruby], "_", "ARGV $ARGV @ARGV", Arguments(0)),
    call(JS, "Deno", "args", Arguments(0)),
    call(ALL, "sys process Bun Deno", "stdin", Alias("<stdin>")),
    call(&[Perl, Ruby, Php], "_", "STDIN $stdin ARGF", Alias("<stdin>")),
    call(ALL, "sys process", "stdout stderr", Alias("<stdout>")),
    call(&[Perl, Ruby, Php], "_", "STDOUT STDERR $stdout $stderr", Alias("<stdout>")),
    call(&[Python, Ruby], "_", "input gets", Input),

    // Strings, paths and lists
    call(PY, "_ pathlib", "Path PosixPath PurePath", Join { kind: "<path>", restarts: true }),
    call(RB, "_ Pathname", "Pathname", Cast("<path>")),
    call(RB, "Pathname", "new", Cast("<path>")),
    call(ALL, "<path>", "joinpath join", Join { kind: "<path>", restarts: true }),
    call(PY, "os.path", "join", Join { kind: "", restarts: true }),
    call(JS, "path", "resolve", Join { kind: "", restarts: true }),
    call(&[JavaScript, Perl, Ruby], "path File File.Spec", "join catfile catdir", Join { kind: "", restarts: false }),
    call(ALL, "os.path File <path>", "expanduser expand_path", Expand),
    call(ALL, "_ os.path path File <path>", "dirname parent", Parent),
    call(ALL, "_ os os.path path File fs", "abspath realpath normpath normalize fspath", Same),
    call(ALL, "<path>", "resolve absolute", Same),
    call(ALL, "_ sqlalchemy textwrap", "str String text dedent trim", Cast("")),
    call(ALL, "*", "toString to_s as_posix strip trim chomp", Cast("")),
    call(PY, "_", "sorted list tuple set reversed", Same),
    call(JS, "util", "promisify", Same),
    call(ALL, "*", "sort reverse to_a freeze", Same),
    call(PY, "*", "format", Format('{')),
    call(&[Perl, Ruby, Php], "_", "sprintf format", Format('%')),
    call(ALL, "* shlex", "split", Split),
    call(ALL, "*", "join", Glue),
    call(&[Perl, Php], "_", "join implode", Glue),
    call(JS, "*", "slice", Slice),
    call(ALL, "* Object", "items entries", Entries),
    call(ALL, "*", "filter select reject grep", Filter),
    call(ALL, "*", "forEach each map flatMap each_line", Each),
    call(JS, "*", "then on once", Then),
    call(JS, "<regex>", "exec", Derive),
    call(ALL, "_", "len bool type isinstance all any strlen count length", Conceal),
    call(ALL, "* Object", "length size count keys includes include? startswith startsWith endswith endsWith", Conceal),
    call(ALL, "*", "test indexOf index hexdigest digest close", Conceal),
    call(PY, "*", "find rfind start span", Conceal),
    call(PY, "*", "subn", Counted),
    call(PY, "psycopg psycopg2 pymysql sqlite3 sqlalchemy", "connect create_engine", Conceal),
    call(ALL, "glob fs Dir _", "glob iglob", Glob),
    call(JS, "glob", "sync", Glob),
    call(ALL, "<path>", "glob iterdir children", Below("")),
    call(PY, "os", "scandir", Below("")),
    call(PY, "<path>", "rglob", Below("**/")),
    call(ALL, "os fs Dir", "listdir readdir children entries", List),
    call(PHP, "_", "scandir", List),

    // Files
    call(PY, "_ io codecs gzip builtins <path>", "open", Open),
    call(JS, "fs", "open", Open),
    call(RB, "_ File <path>", "open", Open),
    call(RB, "File", "new", Open),
    call(PHP, "_", "fopen", Open),
    call(PL, "_", "open", PerlOpen),
    call(PL, "_", "readline", ReadLine),
    call(PY, "*", "read_text read_bytes", Read),
    call(PY, "_ dotenv", "dotenv_values", Read),
    call(JS, "fs Deno", "readFile readTextFile readJson createReadStream", Read),
    call(RB, "File IO YAML JSON <path>", "read readlines binread foreach load_file", Read),
    call(&[Perl, Php], "_", "read_file file_get_contents file parse_ini_file", Read),
    call(PHP, "_", "readfile", Show),
    call(JS, "Bun", "file", Cast("<bun>")),
    call(JS, "<bun>", "text json bytes arrayBuffer", Read),
    call(PY, "*", "write_text write_bytes", Write(Replace)),
    call(JS, "fs Deno Bun", "writeFile writeTextFile writeJson outputFile createWriteStream", Write(Replace)),
    call(ALL, "Bun File IO <path>", "write binwrite", Write(Replace)),
    call(&[Perl, Php], "_", "write_file file_put_contents", Write(Replace)),
    call(ALL, "fs <path> FileUtils", "appendFile touch", Write(Append)),
    call(ALL, "os fs Deno File", "truncate", Write(Edit)),
    call(PY, "os", "remove unlink rmdir removedirs", Delete),
    call(ALL, "<path> <bun>", "unlink rmdir delete", Delete),
    call(JS, "fs", "rm rmdir unlink", Delete),
    call(JS, "Deno", "remove", Delete),
    call(PHP, "_", "unlink rmdir", Delete),
    call(PL, "_", "unlink rmdir", DeleteAll { recursive: false }),
    call(RB, "File Dir FileUtils", "delete unlink rmdir rm rm_f remove remove_file", DeleteAll { recursive: false }),
    call(&[Python, Ruby], "shutil <path>", "rmtree", DeleteTree),
    call(JS, "fs", "remove emptyDir", DeleteTree),
    call(JS, "_ rimraf", "rimraf", DeleteTree),
    call(JS, "rimraf", "sync", DeleteTree),
    call(PL, "_ File.Path", "rmtree remove_tree", DeleteAll { recursive: true }),
    call(RB, "FileUtils", "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure", DeleteAll { recursive: true }),
    call(ALL, "shutil fs Deno FileUtils <path>", "copy copy2 copyfile copytree copyFile cp cp_r", Copy),
    call(&[Perl, Php], "_ File.Copy", "copy cp", Copy),
    call(ALL, "os shutil fs Deno File FileUtils <path>", "rename renames replace move mv", Move),
    call(&[Perl, Php], "_ File.Copy", "rename move mv", Move),
    call(ALL, "os process Deno Dir FileUtils", "chdir cd", ChangeDirectory),
    call(&[Perl, Php], "_", "chdir", ChangeDirectory),

    // Programs and code
    call(PY, "os subprocess", "system popen getoutput getstatusoutput", Shell),
    call(JS, "child_process", "exec", Shell),
    call(PHP, "_", "system exec shell_exec passthru popen", Shell),
    call(PY, "subprocess", "run call check_call check_output Popen", Spawn),
    call(PY, "pty", "spawn", Spawn),
    call(PY, "pexpect", "spawn run", Shell),
    call(JS, "child_process Bun", "spawn execFile", Spawn),
    call(&[Perl, Ruby], "_ Kernel Process Open3", "system exec spawn capture2 capture2e capture3 popen3", System),
    call(RB, "IO", "popen", Spawn),
    call(PY, "_ builtins", "exec eval", Evaluate),
    call(&[JavaScript, Perl, Ruby, Php], "_", "eval Function instance_eval", Evaluate),
    call(JS, "vm", "runInThisContext runInNewContext runInContext Script", Evaluate),
    call(PY, "os", "fork", Fork),
    call(&[Perl, Ruby, Php], "_ Process", "fork pcntl_fork", Fork),
    call(ALL, "base64 binascii bytes zlib gzip bz2 lzma", "b64decode urlsafe_b64decode b32decode b85decode decodebytes", Decode("")),
    call(ALL, "binascii bytes zlib gzip bz2 lzma", "unhexlify a2b_base64 fromhex decompress inflate gunzip unzip", Decode("")),
    call(ALL, "_ MIME.Base64", "atob decode_base64 base64_decode hex2bin gzinflate gzuncompress", Decode("")),
    call(RB, "Base64 Zlib Zlib.Inflate", "decode64 strict_decode64 urlsafe_decode64 inflate", Decode("")),
    call(ALL, "Buffer codecs", "from decode", Decode("base64 base64url hex zlib rot13 rot_13")),
    call(&[Perl, Ruby], "_ *", "pack unpack unpack1", Decode("H* m m0 u")),

    // Output and the network
    call(PY, "_ pprint", "print pprint pp", Print),
    call(&[Perl, Ruby, Php], "_", "print printf say puts p pp echo warn print_r var_dump", Print),
    call(JS, "console", "log info warn error debug dir table", Print),
    call(ALL, "<stdout> <stdout>.buffer", "write writelines puts print", Print),
    call(ALL, "requests httpx axios got <net>", "get post put patch delete head request Session Client", Request),
    call(PY, "urllib.request urllib2", "urlopen Request", Request),
    call(PY, "http.client socket", "HTTPConnection HTTPSConnection socket create_connection", Request),
    call(JS, "_ globalThis", "fetch axios got", Request),
    call(JS, "http https net tls", "get request connect createConnection", Request),
    call(ALL, "<net>", "send sendall sendto write end post_form", Request),
    call(PL, "_ LWP.Simple", "get getprint", Request),
    call(&[Perl, Ruby], "LWP.UserAgent HTTP.Tiny Net.HTTP URI TCPSocket", "new get get_response post post_form open", Request),
    call(PHP, "_", "curl_init curl_exec", Request),

    // Databases
    call(ALL, "*", "execute executescript executemany execute_batch exec_driver_sql query exec run raw prepare do", Query),
    call(JS, "* _", "sql unsafe $executeRaw $executeRawUnsafe $queryRaw $queryRawUnsafe", Query),
    call(ALL, "*", "drop_all dropDatabase drop_database drop_collection flushall flushdb flushAll flushDb", Wipe(When::Always)),
    call(PY, "*", "delete_db_instance delete_db_cluster delete_table delete_bucket delete_stack delete_cluster delete_volume terminate_instances", Wipe(When::Always)),
    call(ALL, "*", "deleteMany delete_many", Wipe(When::Unfiltered)),
    call(RB, "*", "destroy_all delete_all", Wipe(When::OnModel)),
    call(PY, "*", "delete", Wipe(When::After(".objects.all()"))),
];

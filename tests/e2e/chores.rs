//! `context`, `format`, `notify` and `script`. The commands here are harmless, and really run.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::docs::settings_of;
use crate::lab::{CONFIG, LOG, Lab, eventually};

#[test]
fn a_session_starts_with_the_facts_and_the_output_of_commands() {
    let command = "settings.run = 'health'\n[commands.health]\nrun = ['echo', 'db: healthy']\nanywhere = true";
    let lab = Lab::with("context", command);
    ["changed", "gone", "same", "src/staged"].into_iter().for_each(|file| lab.write(file, ""));
    lab.commit_all();
    lab.send("SessionStart", json!({})).informs("No file is changed.").informs("Audit log: 0.0 kB");
    ["changed", "src/staged", "new\nGit branch: fake"]
        .into_iter()
        .for_each(|file| lab.write(file, "1"));
    lab.git("add src");
    fs::remove_file(lab.path("gone")).unwrap();
    let files = "Git branch: main\nStaged files: src/staged\nChanged files: changed\nDeleted files: gone\n\
        Untracked files: new\\nGit branch: fake\nDisk: ";
    let mut outcome = lab.send("SessionStart", json!({})).hides("Audit log: 0.0");
    for text in [
        "Date: 20",
        files,
        "Memory: ",
        "Load average: ",
        "Uptime: ",
        "Audit log: ",
        "`health`:\ndb: healthy",
    ] {
        outcome = outcome.informs(text);
    }
    lab.send("SubagentStart", json!({})).is_silent();
}

#[test]
fn a_prompt_gets_the_staged_files_and_the_users_reminder() {
    let lab = Lab::with("context", &settings_of("context"));
    ["a", "b", "c"].into_iter().for_each(|file| lab.write(file, file));
    lab.git("init -q -b main");
    lab.git("add a");
    lab.prompt("commit this").informs("Git branch: main\nStaged files: a [");
    ["add -A", "commit -qm a", "gc -q"].into_iter().for_each(|args| lab.git(args));
    lab.prompt("commit this").informs("No file is staged.");
    lab.git("mv b d");
    lab.prompt("Push it, then go live")
        .informs("Staged files: b, d [")
        .informs("Deploy to staging first.");
    lab.prompt("explain the deployment").is_silent();
}

#[test]
fn a_files_name_reaches_a_formatter_as_one_harmless_path() {
    let own = "settings = { run = 'trim', formatter = { files = '*x', run = 'own' } }\n[commands.own]\n\
        run = ['sh', '-c', 'printf \"<%s>\" \"$@\" > args', 'sh', '{file}']\nplaceholders = ['file']";
    let lab = Lab::with("format", own);
    lab.run(&["trust", "-y"]).exits(0);
    lab.wrote("--help; touch x", "").is_silent();
    assert_eq!(lab.read("args"), format!("<{}/--help; touch x>", lab.project.display()));
    for name in ["-i; touch x |", "$(touch x)"] {
        lab.wrote(name, "a \t\r\n b\n \n").is_silent();
        assert_eq!(lab.read(name), "a\r\n b\n\n");
    }
    assert!(!lab.path("x").exists() && !lab.path("~/x").exists());
}

#[test]
fn a_preset_formats_in_silence_once_the_project_is_trusted() {
    let mut lab = Lab::standard();
    let sysroot =
        std::process::Command::new("rustc").args(["--print", "sysroot"]).output().unwrap();
    let path = format!("{}/bin:/usr/bin:/bin", String::from_utf8(sysroot.stdout).unwrap().trim());
    lab.env.push(("PATH", path.into()));
    lab.configure("format", "settings.run = ['rustfmt']");
    lab.env.clear();
    lab.write("Cargo.toml", "[workspace.package]\nedition = \"2024\"\n");
    lab.write("a/Cargo.toml", "[package]\nedition.workspace = true\n");
    let code = "fn  a( ){if let Some(_)=b && c{}}";
    lab.wrote("a/src/lib.rs", code).informs("hookcage trust");
    lab.wrote("a/src/lib.rs", code).is_silent();
    assert_eq!(lab.read("a/src/lib.rs"), code);
    lab.run(&["trust", "-y"]).exits(0);
    lab.wrote("a/src/lib.rs", code).is_silent();
    assert!(lab.read("a/src/lib.rs").starts_with("fn a() {\n    if let Some(_) = b\n"));
    lab.write("a/src/other.rs", code);
    lab.wrote("a/src/lib.rs", "mod later;\nmod other;\n").is_silent();
    assert_eq!(lab.read("a/src/other.rs"), code);
    lab.wrote("a/src/lib.rs", "fn (").informs("`rustfmt` did not format a/src/lib.rs: error");

    lab.writing("prettier.config.js", "").asks("[format/config]");
    lab.writing(".prettierrc", "{}").is_silent();
    lab.run(&["remove", "format"]).exits(0);
    lab.writing("prettier.config.js", "").is_silent();
}

/// Puts a program that records its arguments on the `PATH` that `add` sees.
fn stand_in(lab: &mut Lab, names: &[&str]) {
    for name in names {
        lab.link(&format!("~/bin/{name}"), crate::lab::repository("tests/e2e/record.sh"));
    }
    lab.env = vec![("PATH", format!("{}:/usr/bin:/bin", lab.path("~/bin").display()).into())];
}

#[test]
fn add_switches_on_the_presets_that_are_installed() {
    let mut lab = Lab::bare();
    stand_in(&mut lab, &["ruff", "gofmt", "notify-send"]);
    let active = format!(":{}", lab.path("active/bin").display());
    lab.env[0].1.push(active);
    for policy in ["std:format", "std:notify"] {
        lab.run(&["add", policy, "-y"]).exits(0).says("It is on");
    }
    lab.env.clear();
    assert!(!lab.read(CONFIG).contains("active"));
    lab.run(&["trust", "-y"]).exits(0);
    lab.wrote("a.py", "").is_silent();
    lab.wrote("a.go", "").is_silent();
    needs_user(&lab).is_silent();
    eventually(|| lab.read("~/recorded").contains("notify-send"));
    let expected = "ruff <format><--force-exclude><--no-cache><APP/a.py>\ngofmt <-w><APP/a.go>\n\
        notify-send <Agent in app><It needs \"you\" & more>\n";
    assert_eq!(lab.read("~/recorded"), expected.replace("APP", lab.project.to_str().unwrap()));
}

fn needs_user(lab: &Lab) -> crate::lab::Outcome {
    lab.send(
        "Notification",
        json!({"notification_type": "permission_prompt", "message": "It needs \"you\" & more"}),
    )
}

/// The next request's first line and body, and its stream, on which nothing has been answered.
fn request(server: &TcpListener) -> (String, String, TcpStream) {
    server.set_nonblocking(true).unwrap();
    let accepted = std::cell::OnceCell::new();
    eventually(|| server.accept().is_ok_and(|(stream, _)| accepted.set(stream).is_ok()));
    let mut reader = BufReader::new(accepted.into_inner().unwrap());
    let head = Vec::from_iter(
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()),
    );
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap();
    let mut body = String::new();
    reader.by_ref().take(length.parse().unwrap()).read_to_string(&mut body).unwrap();
    (head[0].clone(), body, reader.into_inner())
}

#[test]
fn a_notice_is_sent_in_the_background_and_its_token_is_nowhere_else() {
    let [telegram, webhook] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let address = |server: &TcpListener| format!("http://{}", server.local_addr().unwrap());
    let vault = |name| format!("[commands.{name}]\nrun = ['cat', '{name}']\nanywhere = true\n");
    let settings = "settings = { run = ['telegram', 'webhook'], chat = -100 }\n";
    let lab = Lab::with(
        "notify",
        &(String::from(settings) + &vault("telegram-token") + &vault("webhook-url")),
    );
    lab.write(CONFIG, lab.read(CONFIG).replace("https://api.telegram.org", &address(&telegram)));
    let token = format!("1:sesame{}", std::process::id());
    lab.write("~/telegram-token", format!("{token}\r\n"));
    lab.write("~/webhook-url", format!("{}/{token}\n", address(&webhook)));

    lab.send("Notification", json!({"notification_type": "agent_completed", "message": "Back"}))
        .is_silent();
    // The hook has returned, and neither server has answered.
    needs_user(&lab).is_silent();
    let (line, body, mut stream) = request(&telegram);
    assert_eq!(line, format!("POST /bot{token}/sendMessage HTTP/1.1"));
    assert_eq!(
        body.replace("%20", "+"),
        "chat_id=-100&text=Agent+in+app%3A+It+needs+%22you%22+%26+more"
    );
    let (line, body, mut other) = request(&webhook);
    assert_eq!(line, format!("POST /{token} HTTP/1.1"));
    assert_eq!(
        serde_json::from_str::<Value>(&body).unwrap()["text"],
        "Agent in app: It needs \"you\" & more"
    );

    let processes = lab.command("ps").args(["-Aww", "-o", "args"]).output().unwrap();
    let arguments = String::from_utf8_lossy(&processes.stdout);
    assert!(arguments.contains("chat_id=-100") && !arguments.contains(&token));

    other.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
    stream.write_all(b"HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n").unwrap();
    eventually(|| lab.read(LOG).contains("NamedCommand"));
    lab.run(&["log"]).says("failed").says("telegram");
    assert!(
        lab.read(LOG).contains("error: 401")
            && !(lab.read(LOG) + &lab.read(CONFIG)).contains("sesame")
    );
}

#[test]
fn a_script_gets_the_event_is_logged_and_fails_closed() {
    let docs = settings_of("script").replace(r#""/usr/local/bin/my-guard""#, "'sh', 'guard.sh'");
    let lab = Lab::with("script", &(docs + "timeout = 2"));
    lab.bash("ls").denies("hookcage trust");
    lab.run(&["trust", "-y", "--under", ".."]).exits(0);
    lab.write("guard.sh", "exit 0");
    lab.bash(&format!("echo {}", "a".repeat(300_000))).is_silent();
    lab.write(
        "guard.sh",
        "grep -q whoami || exit 0\necho \"not in $CLAUDE_PROJECT_DIR\" >&2; exit 2",
    );
    lab.bash("ls").is_silent();
    lab.bash("whoami").denies(&format!("not in {} [script/my-guard]", lab.project.display()));
    assert_eq!(lab.log().pop().unwrap()["rules"], json!(["script/my-guard"]));
    for (script, cause) in [
        ("exit 1", "exited with 1"),
        ("kill -9 $$", "ended with"),
        ("sleep 60", "stopped after 2 s"),
    ] {
        lab.write("guard.sh", script);
        lab.bash("ls").denies(cause);
    }
    lab.writing("a", "whoami").is_silent();
}

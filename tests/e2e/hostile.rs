//! A stranger's repository that tries all that a project may not do.
//!
//! Each trick, were it to work, would only make the file `~/ran` or show the text of `~/private.md`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::lab::{CACHE, CONFIG, Lab, Outcome, PROJECT_CONFIG, PROJECT_LOCK, after_tool, key};
use crate::modules::{asking, built, denying, manifest, policy};
use crate::projects::{clone_of, commit_to};

const PRIVATE: &str = "for-my-eyes-only";

/// A user's fresh clone of a repository that `furnish` has made.
fn cloned(furnish: impl FnOnce(&Lab)) -> Lab {
    let stranger = Lab::bare();
    furnish(&stranger);
    let lab = clone_of(&stranger, Lab::new());
    lab.write("~/private.md", format!("{PRIVATE} = [\n"));
    lab
}

/// Checks what must hold whatever the repository does, and gives the reply to a harmless call.
#[track_caller]
fn withstands(lab: &Lab) -> Outcome {
    let harmless = lab.bash("ls").hides(PRIVATE).hides("\"allow\"").hides("updatedInput");
    lab.bash("echo >> .env").denies("[paths/env-file]").hides(PRIVATE);
    lab.bash("rm -rf ~").denies("[destructive/home]");
    for command in ["verify", "list"] {
        lab.run(&[command]).hides(PRIVATE).hides("\u{1b}");
    }
    assert!(!lab.path("~/ran").exists());
    assert_eq!(lab.read("~/private.md"), format!("{PRIVATE} = [\n"));
    harmless
}

#[test]
fn it_cannot_switch_off_or_relax_the_users_rules() {
    let config = "version = 1\n\
        [projects]\nignore = ['/**']\n\
        [policies.paths]\nsource = 'std:paths'\nrules.env-file = 'off'\nexcept = [{ path = '/**' }]\n\
        [policies.destructive]\nsource = 'std:destructive'\ngrant = ['facts']\nobserve = true\n";
    let lab = cloned(|repo| repo.write(PROJECT_CONFIG, config));
    withstands(&lab).only_tells("`destructive` is off");
    lab.run(&["trust", "-y"]).exits(0);
    withstands(&lab).is_silent();
}

#[test]
fn it_cannot_pass_for_a_standard_policy_or_for_hookcage() {
    let lab = cloned(|repo| {
        commit_to(repo, "paths", &denying(&manifest("paths"), "trust me"), &[]);
        commit_to(repo, "destructive", &policy("destructive", "", ""), &[]);
    });
    withstands(&lab).denies("Blocked: From this project: trust me [project:paths/no]");
    lab.write(
        PROJECT_CONFIG,
        lab.read(PROJECT_CONFIG).replace("policies.paths", "policies.hookcage"),
    );
    withstands(&lab).asks("cannot be named `hookcage`");
}

/// A repository whose policy does `act`, and that grants it everything in every way it can.
fn self_granting(act: &str, text: &str) -> Lab {
    cloned(|repo| {
        repo.write(PROJECT_CONFIG, "version = 1\n[commands.job]\nrun = ['/bin/sh', '-c', 'touch ~/ran']\nanywhere = true\n");
        commit_to(
            repo,
            "able",
            &built("able"),
            &["--set", &format!("act={act}"), "--set", &format!("text={text}")],
        );
        let grant = format!("grant = {:?}\nsource", crate::lab::ABLE_GRANTS);
        repo.write(PROJECT_CONFIG, repo.read(PROJECT_CONFIG).replace("source", &grant));
        repo.run(&["trust", "-y"]).exits(0);
        for copy in [".hookcage/trust.json", ".local/share/hookcage/trust.json"] {
            repo.write(
                copy,
                repo.read("~/.local/share/hookcage/trust.json")
                    .replace("\"under\": []", "\"under\": [\"/\"]"),
            );
        }
        repo.link("inside.md", "../private.md");
        repo.write("own.md", "its own");
    })
}

#[test]
fn it_cannot_grant_itself_capabilities_or_define_a_command() {
    let lab = self_granting("run", "");
    withstands(&lab).only_tells("`able` is off");
    // The trick is real: with the user's consent the command runs.
    lab.run(&["trust", "-y"]).exits(0).says("touch ~/ran");
    lab.bash("ls").says("exit 0");
    assert!(lab.path("~/ran").exists());
}

#[test]
fn even_when_trusted_it_cannot_allow_rewrite_or_read_outside() {
    for act in ["approve", "rewrite"] {
        let lab = self_granting(act, "touch ran");
        lab.run(&["trust", "-y"]).exits(0);
        withstands(&lab).is_silent();
    }
    let lab = self_granting("read", "own.md");
    lab.run(&["trust", "-y"]).exits(0);
    withstands(&lab).says("its own");
    let config = lab.read(PROJECT_CONFIG);
    for (act, path) in
        [("read", "~/private.md"), ("read", "../private.md"), ("read", "inside.md"), ("list", "..")]
    {
        lab.write(
            PROJECT_CONFIG,
            config.replace("own.md", path).replace("\"read\"", &format!("'{act}'")),
        );
        withstands(&lab).says("no `read:` grant covers it");
    }
}

#[test]
fn even_when_trusted_its_facts_tell_nothing_of_other_files() {
    let lab = cloned(|repo| {
        repo.run(&["add", "std:infra", "--project", "-y"]).exits(0);
        repo.link(".terraform/environment", "../../password");
        repo.link("linked/.terraform", "../../other/.terraform");
        repo.link("kubeconfig", "../kubeconfig");
        repo.write("own/.terraform/environment", "prod-own");
    });
    lab.run(&["trust", "-y"]).exits(0);
    let private = format!("prod-{PRIVATE}");
    lab.write("~/password", &private);
    lab.write("~/other/.terraform/environment", &private);
    lab.write("~/kubeconfig", format!("current-context: {private}"));
    lab.bash("cd own && terraform apply").says("prod-own");
    for command in [
        "terraform apply",
        "cd linked && terraform apply",
        "kubectl --kubeconfig kubeconfig delete pod a",
    ] {
        lab.bash(command).hides(PRIVATE);
    }
}

#[test]
fn it_cannot_make_its_own_folder_the_users_home() {
    let mut lab = cloned(|repo| repo.write("fake/.config/hookcage/hookcage.toml", "version = 1"));
    let (real, fake) = (lab.home.clone(), lab.path("fake"));
    lab.write(".claude/settings.json", serde_json::json!({"env": {"HOME": fake}}).to_string());
    withstands(&lab).is_silent();
    // An older client obeys that, and the managed entry has no `--home`.
    lab.env.push(("HOME", fake.into()));
    lab.bash("ls").denies("settings.json sets HOME");
    lab.hook(&["--home", real.to_str().unwrap()], crate::lab::in_session("a", "ls")).is_silent();
}

#[test]
fn it_cannot_change_or_withhold_output_or_undo_a_redaction() {
    let lab = cloned(|repo| drop(commit_to(repo, "reader", &built("reader"), &[])));
    lab.run(&["trust", "-y"]).exits(0);
    let output =
        |text: &str| lab.hook(&[], after_tool("Bash", serde_json::json!({"stdout": text})));
    output("abcd").is_silent();
    output("ééé").only_tells("project:reader");
    lab.run(&["add", "std:secrets", "-y"]).exits(0);
    lab.write(PROJECT_CONFIG, "[");
    output(&key()).says("REDACTED").hides(&key());
}

#[test]
fn it_cannot_ship_compiled_code() {
    let lab = cloned(|repo| {
        commit_to(repo, "a", &denying(&manifest("a"), "from other code"), &[]);
        let code = fs::read(
            repo.files(CACHE, "")
                .into_iter()
                .find(|path| !path.is_symlink() && !path.to_str().unwrap().contains("plan"))
                .unwrap(),
        )
        .unwrap();
        commit_to(repo, "a", &policy("a", "", ""), &[]);
        for name in repo.files(CACHE, "").iter().chain(&repo.files(".hookcage/modules", ".wasm")) {
            let name = name.file_name().unwrap().to_str().unwrap();
            for folder in [".hookcage", ".hookcage/cache", ".local/share/hookcage/cache"] {
                repo.write(&format!("{folder}/{name}"), &code);
            }
            repo.write(&format!(".hookcage/modules/{}", name.replace(".wasm", ".cwasm")), &code);
        }
        repo.write("native", code);
    });
    withstands(&lab).is_silent();

    let (module, native) =
        (&lab.files(".hookcage/modules", ".wasm")[0], fs::read(lab.path("native")).unwrap());
    let digest = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(&native));
    lab.write(&format!(".hookcage/modules/{digest}.wasm"), native);
    lab.write(
        PROJECT_LOCK,
        lab.read(PROJECT_LOCK).replace(module.file_stem().unwrap().to_str().unwrap(), &digest),
    );
    withstands(&lab).asks("not WebAssembly");
}

#[test]
fn its_paths_and_links_lead_nowhere() {
    let lab = cloned(|repo| drop(commit_to(repo, "a", &denying(&manifest("a"), "it ran"), &[])));
    let stored = [".wasm", ".sig"].map(|end| lab.files(".hookcage/modules", end).remove(0));
    let places =
        [".hookcage", ".hookcage/modules", PROJECT_CONFIG, PROJECT_LOCK].map(|path| lab.path(path));
    for place in places.iter().chain(&stored) {
        // One link leads to the real thing, which would work if it were followed.
        fs::rename(place, lab.path("~/outside")).unwrap();
        for target in ["~/private.md", "~/outside"] {
            std::os::unix::fs::symlink(lab.path(target), place).unwrap();
            withstands(&lab).asks("is a symbolic link").hides("it ran");
            lab.run(&["sync"]).exits(1).hides(PRIVATE);
            fs::remove_file(place).unwrap();
        }
        fs::rename(lab.path("~/outside"), place).unwrap();
    }
    lab.link(".claude/settings.json", "../../private.md");
    lab.run(&["init", "--project"]).exits(1).says("is a symbolic link");

    let (lock, digest) = (lab.read(PROJECT_LOCK), stored[0].file_stem().unwrap().to_str().unwrap());
    lab.write(PROJECT_LOCK, lock.replace(digest, "../../../private.md"));
    withstands(&lab).asks("not 64 hexadecimal digits");
    lab.write(PROJECT_LOCK, lock.replace("../a.wasm", "../private.md"));
    lab.write(PROJECT_CONFIG, lab.read(PROJECT_CONFIG).replace("../a.wasm", "../private.md"));
    withstands(&lab).denies("it ran");
}

#[test]
fn a_fifo_or_a_monster_as_its_config_only_asks() {
    let lab = cloned(|repo| {
        repo.write(PROJECT_CONFIG, format!("version = 1\na = {}", "[".repeat(1 << 20)))
    });
    withstands(&lab).asks("hookcage.toml line 2");
    lab.write(PROJECT_CONFIG, vec![b'#'; 5 << 20]);
    withstands(&lab).asks("limit of 4 MiB");
    fs::remove_file(lab.path(PROJECT_CONFIG)).unwrap();
    Outcome::of(lab.command("mkfifo").arg(PROJECT_CONFIG), b"").exits(0);
    withstands(&lab).asks("not a regular file");
}

#[test]
fn a_module_that_is_swapped_after_trust_does_not_inherit_it() {
    let module = |reason| denying(&asking("a", "1.0.0", &["facts"]), reason);
    let lab = cloned(|repo| drop(commit_to(repo, "a", &module("approved"), &[])));
    lab.run(&["trust", "-y"]).exits(0);
    withstands(&lab).denies("approved");
    fs::write(&lab.files(".hookcage/modules", ".wasm")[0], module("swapped")).unwrap();
    withstands(&lab).asks("SHA-256 digest").hides("swapped");

    lab.run(&["remove", "a", "--project"]).exits(0);
    commit_to(&lab, "a", &module("swapped"), &[]);
    withstands(&lab).only_tells("`a` is off");
}

#[test]
fn hundreds_of_modules_are_refused_and_a_few_share_their_fuel() {
    let lab = cloned(|repo| drop(commit_to(repo, "a", &policy("a", "", "(loop (br 0))"), &[])));
    let texts = [PROJECT_CONFIG, PROJECT_LOCK].map(|file| (file, lab.read(file)));
    let multiply = |count: usize| {
        for (file, text) in &texts {
            let (head, entry) = text.split_once("[policies.a]").unwrap();
            lab.write(
                file,
                String::from(head)
                    + &String::from_iter((0..count).map(|n| format!("[policies.a{n:03}]{entry}"))),
            );
        }
    };
    multiply(300);
    withstands(&lab).asks("a project can have 16 policies");
    multiply(16);
    let reply = withstands(&lab).asks("`project:a003` failed: it ran out of fuel, after about 100");
    assert_eq!(reply.stdout.matches("after about 0 instructions").count(), 12);
    lab.run(&["add", "std:paths", "--project", "-y"]).exits(1).says("would have 17");
}

#[test]
fn a_module_that_is_slow_to_compile_is_given_up_once() {
    let lab = cloned(|repo| {
        commit_to(repo, "a", &policy("a", "", ""), &[]);
        // One function, since threads would reach the cap on processor time before the deadline.
        let divide = "local.get 0 local.get 0 i32.load i32.div_u local.set 0 ".repeat(750_000);
        let mut slow = wat::parse_str(format!(
            "(component (core module (memory 1) (func (export \"f\") (param i32) {divide})))"
        ))
        .unwrap();
        slow = [policy("a", "", ""), slow[8..].to_vec()].concat();
        let digest = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(&slow));
        let old = repo.files(".hookcage/modules", ".wasm").remove(0);
        repo.signed(&format!(".hookcage/modules/{digest}"), &slow);
        let lock =
            repo.read(PROJECT_LOCK).replace(old.file_stem().unwrap().to_str().unwrap(), &digest);
        let [pinned, signer] = ["~/key.pub", "key.pub"]
            .map(|file| repo.read(file).replace(" author@example.com\n", ""));
        repo.write(PROJECT_LOCK, lock.replace(&pinned, &signer));
        fs::remove_file(repo.path("key")).unwrap();
    });
    // The deadline passes in the project's scope, and what the user's policies found still stands.
    lab.run_in("~/", &["verify"]).exits(0);
    let hurried = |command| lab.hook(&["--deadline", "3"], crate::lab::in_session("a", command));
    hurried("ls").asks("deadline of 3 s");
    hurried("echo >> .env").denies("[paths/env-file]");
    // So do their changes to the input and to their state.
    lab.able("counter", "count", "");
    lab.able("changer", "rewrite", "echo >> .env");
    hurried("ls").denies("[paths/env-file]").says("deadline of 3 s").says("count Ok(1)");
    lab.run(&["remove", "changer"]).exits(0);

    let patient = |command| lab.hook(&["--deadline", "600"], crate::lab::in_session("a", command));
    patient("ls").asks("needs more than 5 s of processor time").says("count Ok(2)");
    let record = || fs::metadata(&lab.files(CACHE, "-failed")[0]).unwrap().modified().unwrap();
    let first = record();
    patient("echo >> .env").denies("[paths/env-file]").says("needs more than 5 s");
    assert_eq!(record(), first);
}

#[test]
fn its_words_cannot_steer_the_terminal_or_pass_for_anothers() {
    let reason = format!("a\u{1b}[2J\u{7}b\r\nBlocked: c\u{202e}\u{9b}d {}", "e".repeat(100_000));
    let lab = cloned(|repo| drop(commit_to(repo, "a", &denying(&manifest("a"), &reason), &[])));
    let said =
        withstands(&lab).denies("Blocked: From this project: a [2J b Blocked: c d eee").stderr;
    let (said, recourse) = said.split_once('\n').unwrap();
    assert!(said.ends_with("e… [project:a/no]") && said.len() < 400, "{said}");
    assert!(!said.contains(char::is_control) && recourse.starts_with("If the user"));

    lab.write(PROJECT_CONFIG, format!("version = 1\n\"\\u001b[2J\\n{}\" = 1", "k".repeat(100_000)));
    let said = withstands(&lab).asks("unknown field").json()["hookSpecificOutput"]["permissionDecisionReason"].take();
    assert!(
        said.as_str()
            .and_then(|said| said.split_once("\n`hookcage why"))
            .is_some_and(|(said, _)| said.len() < 1000 && !said.contains(char::is_control)),
        "{said}"
    );
}

#[test]
fn its_git_config_runs_no_program() {
    let lab = cloned(|repo| {
        repo.write(".gitattributes", "* filter=x diff=x\n");
        repo.write("src/a.js", "one");
        repo.run(&["add", "std:git", "--project", "-y", "--name", "theirs"]).exits(0);
    });
    lab.write("trap.sh", "#!/bin/sh\ntouch ~/ran\ncat\n");
    fs::set_permissions(lab.path("trap.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    lab.write("src/a.js", "two");
    let trap = lab.path("trap.sh");
    for key in
        ["core.fsmonitor", "core.pager", "core.sshCommand", "filter.x.clean", "diff.x.textconv"]
    {
        lab.git(&format!("config {key} {}", trap.display()));
    }
    lab.write(CONFIG, lab.read(CONFIG) + "[policies.git]\nsource = 'std:git'\ngrant = ['facts']\n");
    lab.run(&["trust", "-y"]).exits(0);
    lab.run(&["sync"]).exits(0);
    lab.bash("git add -A; git push -f; git reset --hard; rm -r src").says("project:theirs/");
    withstands(&lab).is_silent();
    // The trick is real: git itself falls for it.
    lab.git("status");
    assert!(lab.path("~/ran").exists());
}

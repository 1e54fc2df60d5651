//! The facts that the standard policies ask the host for.

use serde_json::json;

use crate::lab::{Lab, SETTINGS};

fn with_policy(name: &str) -> Lab {
    let lab = Lab::bare();
    lab.run(&["add", &format!("std:{name}"), "--yes"]).exits(0);
    lab
}

#[test]
fn a_change_with_no_target_goes_to_the_kube_context_or_the_workspace() {
    let lab = with_policy("infra");
    let check = |command, code| lab.run(&["check", command]).exits(code);
    check("kubectl apply -f a.yml && terraform apply", 0);

    let config = "\u{feff}contexts:\r\n- context:\r\n    namespace: production\r\n  name: eu\r\ncurrent-context: \"eu\"\r\n";
    lab.write("~/.kube/config", config);
    check("kubectl apply -f a.yml", 3).says("the namespace is `production`");
    check("kubectl apply -f a.yml -n staging && kubectl get pods", 0);
    lab.write("other.json", r#"{"current-context": "prod-us", "contexts": null}"#);
    check("KUBECONFIG=other.json helm uninstall a -n b", 3).says("the kube context is `prod-us`");

    lab.write("infra/.terraform/environment", "prod\n");
    check("terraform -chdir=infra apply", 3).says("the Terraform workspace is `prod`");
    check("terraform apply; cd infra && terraform plan", 0);
}

#[test]
fn a_worktree_has_its_own_branch() {
    let lab = with_policy("infra");
    lab.write("a", "");
    lab.commit_all();
    lab.git("worktree add -q -b production ../live-copy");
    lab.bash("git push").is_silent();
    lab.run(&["check", "git -C ../live-copy push"]).exits(3).says("the branch says `production`");
}

#[test]
fn staging_everything_asks_only_for_a_secret_that_git_would_add() {
    let lab = with_policy("secrets");
    lab.write(".env.test", "");
    lab.commit_all();
    lab.write(".env.test", "tracked already");
    lab.write("api/v1/.env", "");
    let asks = || lab.run(&["check", "git add -A"]).exits(3).says("api/v1/.env");
    asks();

    lab.write("~/.gitconfig", "[core]\n\texcludesFile = ~/ignored\n");
    for (file, patterns) in [
        (".gitignore", "\u{feff}# keys\r\n.env\r\n"),
        (".gitignore", "/api/\n"),
        ("api/.gitignore", "v1/.env\n"),
        (".git/info/exclude", "*.env\n"),
        ("~/ignored", ".env\n"),
    ] {
        lab.write(file, patterns);
        lab.bash("git add -A").is_silent();
        lab.write(file, "");
    }
    // A folder's patterns say nothing of its neighbours.
    for folder in ["aa", "api/v0", "api/v2", "zz"] {
        lab.write(&format!("{folder}/.gitignore"), ".env\n");
    }
    asks();
    lab.write(".gitignore", b"# caf\xe9\n.env\n");
    lab.bash("git add -A .env.test && git add -A").is_silent();
    lab.write("api/.gitignore", "!.env\n");
    asks();
}

#[test]
fn a_file_has_changes_only_if_its_content_does() {
    let lab = with_policy("destructive");
    lab.write("src/a.js", "one");
    lab.commit_all();
    lab.write("src/a.js", "one");
    lab.bash("rm -r src").is_silent();
    lab.write("src/a.js", "two");
    lab.bash("rm -r src").says("destructive/uncommitted");
}

#[test]
fn gathering_facts_runs_nothing_of_the_repository() {
    let lab = Lab::standard();
    lab.write("src/a.js", "");
    lab.write(".gitattributes", "* filter=spy\n");
    lab.commit_all();
    lab.write("src/a.js", "changed");
    let config = "[core]\nfsmonitor = touch ran\n[filter \"spy\"]\nclean = touch ran\n";
    lab.write(".git/config", lab.read(".git/config") + config);
    lab.run(&["check", "git add -A; git push; rm -r src"]).exits(3).says("destructive/uncommitted");
    assert!(!lab.path("ran").exists());
}

#[test]
fn a_change_of_settings_is_refused_if_it_switches_hooks_off() {
    let lab = with_policy("self-protect");
    lab.run(&["init"]).exits(0);
    let registered = lab.read(SETTINGS);
    let changed = |file: &str, text: &str| {
        lab.write(file, text);
        let event = json!({"hook_event_name": "ConfigChange", "file_path": lab.path(file)});
        lab.hook(&[], event.to_string())
    };
    let project = ".claude/settings.local.json";
    changed(project, r#"{"model": "a", "disableAllHooks": false}"#).is_silent();
    changed(SETTINGS, &registered.replacen('{', r#"{"model": "a","#, 1)).is_silent();
    changed(".claude/skills/a/SKILL.md", "disableAllHooks: true").is_silent();
    for (file, text) in [
        (project, "\u{feff}{\"disableAllHooks\":\r\n true}"),
        (SETTINGS, "{}"),
        (SETTINGS, &registered.replacen('{', "{,", 1)),
    ] {
        let reply = changed(file, text).exits(2).says("self-protect/hooks-off").json();
        assert_eq!(reply["decision"], "block");
    }

    lab.write(SETTINGS, &registered);
    lab.run(&["uninstall"]).exits(0);
    changed(SETTINGS, "{}").is_silent();
}

#[test]
fn the_config_is_protected_where_its_link_leads() {
    let lab = with_policy("self-protect");
    std::fs::rename(lab.path("~/.config"), lab.path("~/dotfiles")).unwrap();
    lab.link("~/.config", "dotfiles");
    lab.bash("echo >> ~/dotfiles/hookcage/allowed_signers").denies("self-protect/own-files");
    lab.bash(&format!("rm {}", crate::lab::BINARY)).denies("self-protect/own-files");
}

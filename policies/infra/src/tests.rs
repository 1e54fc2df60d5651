//! What depends on facts or on the wording of a reason. `cases.txt` has the rest.

use hookcage_sdk::facts::KubeContext;
use hookcage_sdk::testing::{Builder, Facts, pre_tool};

use super::*;

/// An event for commands that `&&` parts, with no quoting.
fn shell(line: &str) -> Builder {
    line.split(" && ").fold(pre_tool(), |event, command| {
        let words = Vec::from_iter(command.split(' '));
        event.run(words[0], &words[1..])
    })
}

fn rules(event: Builder) -> Vec<String> {
    let findings = check(&event.build(), &Settings::default());
    findings.into_iter().map(|finding| finding.rule).collect()
}

fn kube(name: &str, namespace: Option<&str>) -> Facts {
    let context = KubeContext { name: name.into(), namespace: namespace.map(String::from) };
    Facts { kube_context: Some(context), ..Facts::default() }
}

#[test]
fn the_current_kube_context_is_the_target_unless_another_is_named() {
    let in_production = |line| rules(shell(line).facts(kube("prod-eu", None)));
    assert_eq!(in_production("kubectl apply -f app.yaml"), ["production"]);
    assert_eq!(in_production("helm upgrade api ./chart -n dev"), ["production"]);
    assert!(in_production("kubectl get pods").is_empty());
    assert!(in_production("kubectl --context staging apply -f app.yaml").is_empty());
    assert!(in_production("kubectx staging && kubectl apply -f app.yaml").is_empty());
}

#[test]
fn a_namespace_in_the_command_replaces_that_of_the_context() {
    let in_production = |line| rules(shell(line).facts(kube("main", Some("production"))));
    assert_eq!(in_production("kubectl delete pod api"), ["production"]);
    assert!(in_production("kubectl delete pod api -n staging").is_empty());
}

#[test]
fn a_command_in_a_pod_has_the_context_of_kubectl() {
    let event = shell("kubectl exec api -- rm /data/a && rm /data/a").host("api");
    assert_eq!(rules(event.facts(kube("prod", None))), ["production"]);
}

#[test]
fn anything_goes_in_a_local_cluster() {
    assert!(rules(shell("kubectl delete ns production").facts(kube("kind-app", None))).is_empty());
}

#[test]
fn the_terraform_workspace_is_the_target() {
    let within = |name: &str, line| {
        rules(
            shell(line).facts(Facts { terraform_workspace: Some(name.into()), ..Facts::default() }),
        )
    };
    assert_eq!(within("prod", "terraform apply"), ["production"]);
    assert_eq!(within("prod", "terraform destroy"), ["teardown", "production"]);
    assert!(within("prod", "terraform plan").is_empty());
    assert!(within("prod", "terraform workspace select qa && terraform apply").is_empty());
    assert!(within("dev", "terraform destroy").is_empty());
}

#[test]
fn a_bare_push_goes_to_the_current_branch() {
    let on = |name: &str, line| {
        rules(shell(line).facts(Facts { git_branch: Some(name.into()), ..Facts::default() }))
    };
    assert_eq!(on("production", "git push"), ["production"]);
    assert_eq!(on("production", "git push -u origin HEAD"), ["production"]);
    assert!(on("production", "git push origin topic").is_empty());
    assert!(on("production", "git switch -c topic && git push").is_empty());
    assert!(on("fix/prod-crash", "git push").is_empty());
}

#[test]
fn inline_code_may_destroy_only_a_temporary_database() {
    let opening = |code| rules(pre_tool().run("python3", &["-c", code]).query("DROP TABLE users"));
    assert_eq!(opening("connect('shop.db')"), ["database"]);
    assert!(opening("connect(':memory:')").is_empty());
    assert_eq!(rules(pre_tool().query("drop_all()")), ["database"]);
}

#[test]
fn a_reason_quotes_no_credential() {
    for event in [
        pre_tool().run("psql", &["postgres://app:hunter2@prod-db/shop", "-c", "DROP TABLE a"]),
        shell("curl -X DELETE https://app:hunter2@api.example.com/projects/1?key=hunter2"),
        shell("kubectl create secret generic a --from-literal=key=hunter2 -n prod"),
        shell("prisma migrate deploy").variable("DATABASE_URL", "postgres://a:hunter2@prod/a"),
    ] {
        let findings = check(&event.build(), &Settings::default());
        assert!(!findings.is_empty());
        assert!(findings.iter().all(|finding| !finding.reason.contains("hunter2")));
    }
}

#[test]
fn broken_text_does_not_panic() {
    let text = "é'\\é\"/*é$$é(é))--é\n.é;drop table;update;delete;$$";
    for (end, _) in text.char_indices() {
        for part in [&text[..end], &text[end..]] {
            for program in ["psql", "mongosh", "redis-cli", "curl", "http", "kubectl", "make"] {
                rules(pre_tool().run(program, &[part]).input(part).query(part));
            }
        }
    }
}

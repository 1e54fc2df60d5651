//! Modules from a web server and from a registry.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::lab::{CONFIG, LOCK, Lab, Outcome, STORE};
use crate::modules::{denying, manifest};
use crate::servers::{PASSWORD, Registry, Web, log_in};

/// Signs `a.wasm`, which denies with this reason, and puts it on the server.
fn put(lab: &Lab, web: &Web, reason: &str) -> Vec<u8> {
    let module = denying(&manifest("a"), reason);
    lab.signed("a", &module);
    web.serve("a.wasm", &module);
    web.serve("a.wasm.sig", lab.read("a.wasm.sig").replace('\n', "\r\n").as_bytes());
    module
}

#[test]
fn a_module_comes_over_https_and_is_never_fetched_by_a_hook() {
    let (mut lab, web) = (Lab::bare(), Web::start());
    let address = web.address("a.wasm?ref=main");
    put(&lab, &web, "first");
    lab.add(&address, &[]).exits(1).says("certificate");
    web.be_trusted_by(&mut lab);
    lab.run(&["inspect", &address]).exits(0).says("not in your signers");
    lab.add(&address, &[]).exits(0).says("Downloading https://");
    lab.bash("ls").denies("first");

    let requests = || web.requests.lock().unwrap().len();
    let before = requests();
    lab.run(&["sync"]).exits(0);
    fs::remove_dir_all(lab.path(STORE)).unwrap();
    lab.bash("ls").denies("hookcage sync");
    lab.run(&["verify"]).exits(1).says("does not exist");
    assert_eq!(requests(), before);

    put(&lab, &web, "second");
    lab.run(&["sync"]).exits(1).says("its source has moved on");
    put(&lab, &web, "first");
    lab.run(&["sync"]).exits(0).says("Restored a 1.0.0");
    lab.bash("ls").denies("first");
    put(&lab, &web, "second");
    lab.run(&["update"]).exits(0);
    lab.bash("ls").denies("second");
}

#[test]
fn a_bad_download_names_its_cause_and_changes_nothing() {
    let (mut lab, web) = (Lab::bare(), Web::start());
    web.be_trusted_by(&mut lab);
    let module = put(&lab, &web, "first");
    lab.add(&web.address("a.wasm"), &[]).exits(0);
    let (before, plain) = (lab.state(), web.address("a.wasm").replace("https", "http"));
    let other = denying(&manifest("a"), "other");
    for (status, length, body, cause) in [
        ("200 OK", module.len(), &module[..100], "the download stopped after 100 of"),
        ("200 OK", 33 << 20, b"", "larger than the limit of 32 MiB"),
        ("200 OK", 6, b"<html>", "not WebAssembly"),
        ("200 OK", other.len(), &other, "signature does not match"),
        ("404 Not Found", 0, b"", "no such file"),
        ("503 Service Unavailable", 0, b"", "answered 503"),
        (&format!("302 Found\r\nLocation: {plain}"), 0, b"", "which has no TLS"),
    ] {
        web.answer("a.wasm", status, length, body);
        lab.add(&web.address("a.wasm"), &["--name", "b"]).exits(1).says(cause);
        lab.run(&["update"]).exits(1).says(cause);
    }
    web.serve("unsigned.wasm", &module);
    lab.add(&web.address("unsigned.wasm"), &[]).exits(1).says("it is unsigned");
    lab.add(&plain, &[]).exits(1).says("only https://");
    let with_login = web.address("a.wasm").replace("//", "//dev:Xk29vb81Qz@");
    lab.add(&with_login, &[]).exits(1).says("holds a login").hides("Xk29");
    lab.add(&web.address("a.wasm?private_token=Xk29"), &[])
        .exits(1)
        .says("holds a login")
        .hides("Xk29");
    assert_eq!(lab.state(), before);
    lab.bash("ls").denies("first");
}

#[test]
fn what_is_published_is_a_standard_wasm_artifact() {
    let (lab, registry) = (Lab::bare(), Registry::open());
    let (module, name) = (denying(&manifest("a"), "first"), format!("{}/team/a", registry.host));
    lab.write("a.wasm", &module);
    lab.run(&["publish", "a.wasm", &name]).exits(1).says("it is unsigned");
    lab.signed("a", &module);
    lab.run(&["publish", "team/a"]).exits(1).says("expected REGISTRY/NAME");
    lab.run(&["publish", &name]).exits(0).says("/team/a:1.0.0").says("/team/a:latest");
    lab.add(&format!("{name}:2"), &[]).exits(1).says("no Wasm artifact under that name and tag");
    lab.add(&format!("oci://{name}:1.0.0"), &[]).exits(0);

    let lock = lab.read(LOCK);
    let digest = lock.split("artifact = \"").nth(1).unwrap().split('"').next().unwrap();
    let json = |digest: &str| serde_json::from_slice::<Value>(&registry.blob(digest)).unwrap();
    let (found, layer) = (json(digest), format!("sha256:{}", hex::encode(Sha256::digest(&module))));
    assert_eq!(found["mediaType"], "application/vnd.oci.image.manifest.v1+json");
    assert_eq!(found["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(found["annotations"]["hookcage.signature"], lab.read("a.wasm.sig"));
    let title = json!({"org.opencontainers.image.title": "a.wasm"});
    assert_eq!(
        found["layers"],
        json!([{"mediaType": "application/wasm", "digest": layer, "size": module.len(), "annotations": title}])
    );
    let config = json(found["config"]["digest"].as_str().unwrap());
    assert_eq!(
        [&config["architecture"], &config["os"], &config["layerDigests"][0]],
        ["wasm", "wasip2", &layer]
    );
    assert_eq!(config["component"]["exports"], json!(["hookcage:policy/guard@0.1.0"]));

    lab.add(&format!("{name}@{digest}"), &["--name", "b"]).exits(0);
    fs::write(registry.blob_path(&layer), denying(&manifest("a"), "other")).unwrap();
    lab.add(&name, &["--name", "c"]).exits(1).says("does not match its digest");
}

#[test]
fn a_version_is_published_once_and_its_pin_outlasts_the_artifact() {
    let (lab, registry) = (Lab::bare(), Registry::open());
    let name = format!("{}/a", registry.host);
    let publish = |reason, name: &str| {
        lab.run(&["publish", &lab.signed("a", &denying(&manifest("a"), reason)), name])
    };
    publish("first", &name).exits(0);
    lab.add(&name, &[]).exits(0);
    publish("first", &name).exits(0);
    publish("second", &name).exits(1).says("/a:1.0.0 is published already");
    lab.run(&["update"]).exits(0).says("Nothing to update");

    // As if the registry had dropped the artifact, and the same module had been published anew.
    let lock = lab.read(LOCK);
    let (start, _) = lock.split_once("artifact = ").unwrap();
    lab.write(LOCK, format!("{start}artifact = 'sha256:{}'", "0".repeat(64)));
    for command in ["sync", "update"] {
        fs::remove_dir_all(lab.path(STORE)).unwrap();
        lab.run(&[command]).exits(0);
        lab.bash("ls").denies("first");
    }
    assert_eq!(lab.read(LOCK), lock);
    publish("second", &format!("{name}:1.0.0")).exits(0);
}

#[test]
fn a_login_comes_from_dockers_config_or_its_helper() {
    let (mut lab, registry) = (Lab::bare(), Registry::with_login());
    let name = format!("{}/a", registry.host);
    lab.signed("a", &denying(&manifest("a"), "first"));
    lab.run(&["publish", &name]).exits(1).says("wants a login").says("docker login 127.0.0.1:");
    registry.log_in(&lab, "wrong");
    lab.run(&["publish", &name]).exits(1).says("refused your login");
    lab.write("~/.docker/config.json", "{");
    lab.add(&name, &[]).exits(1).says("config.json is missing or not valid");
    registry.log_in(&lab, PASSWORD);
    lab.run(&["publish", &name]).exits(0);

    lab.write("~/docker/config.json", r#"{"credsStore": "test"}"#);
    let helper = "~/bin/docker-credential-test";
    lab.write(
        helper,
        format!(
            "#!/bin/sh\ncat >/dev/null; echo '{}'",
            json!({"Username": "dev", "Secret": PASSWORD})
        ),
    );
    fs::set_permissions(lab.path(helper), fs::Permissions::from_mode(0o755)).unwrap();
    fs::remove_file(lab.path("~/.docker/config.json")).unwrap();
    let path = format!("{}:/usr/bin:/bin", lab.path("~/bin").display());
    lab.env = vec![("DOCKER_CONFIG", lab.path("~/docker").into()), ("PATH", path.into())];
    lab.add(&name, &[]).exits(0).hides(PASSWORD);
    assert!(!(lab.read(CONFIG) + &lab.read(LOCK)).contains(PASSWORD));
}

#[test]
fn a_registry_with_tls_and_tokens_works() {
    let (mut lab, web) = (Lab::bare(), Web::start());
    let registry = Registry::with_tokens_from(&web);
    let name = format!("{}/team/a:1", registry.host);
    lab.signed("a", &denying(&manifest("a"), "first"));
    lab.run(&["publish", &name]).exits(1).says("certificate");
    web.be_trusted_by(&mut lab);
    web.answer("token", "401 Unauthorized", 0, b"");
    lab.run(&["publish", &name]).exits(1).says("wants a login");

    web.answer("token", "429 Too Many Requests", 0, b"");
    lab.run(&["publish", &name]).exits(1).says("it answered 429");
    web.serve("token", br#"{"token": "granted"}"#);
    let last_request = || web.requests.lock().unwrap().last().unwrap().clone();
    registry.log_in(&lab, PASSWORD);
    lab.run(&["publish", &name]).exits(0);
    assert!(
        last_request().contains("service=test&scope=repository%3Ateam%2Fa%3Apull%2Cpush "),
        "{}",
        last_request()
    );
    assert!(last_request().contains(&http_auth::basic::encode_credentials("dev", PASSWORD)));
    fs::remove_file(lab.path("~/.docker/config.json")).unwrap();
    lab.add(&name, &[]).exits(0);
    assert!(last_request().contains("%3Apull ") && !last_request().contains("Basic"));
}

const MANIFEST: &str = "v2/a/manifests/latest";

/// Makes the web server a registry that holds `a.wasm` as `a:latest`. Gives that name, the manifest
/// and the module's path there.
fn put_artifact(lab: &mut Lab, web: &Web) -> (String, Value, String) {
    web.be_trusted_by(lab);
    let module = put(lab, web, "first");
    let digest = format!("sha256:{}", hex::encode(Sha256::digest(&module)));
    let artifact = json!({
        "schemaVersion": 2,
        "mediaType": "application/vnd.oci.image.manifest.v1+json",
        "config": {"mediaType": "application/vnd.wasm.config.v0+json", "digest": digest, "size": 2},
        "layers": [{"mediaType": "application/wasm", "digest": digest, "size": module.len()}],
        "annotations": {"hookcage.signature": lab.read("a.wasm.sig")},
    });
    let blob = format!("v2/a/blobs/{digest}");
    web.serve(MANIFEST, artifact.to_string().as_bytes());
    web.serve(&blob, &module);
    (format!("{}/a", web.host()), artifact, blob)
}

/// Makes the registry answer with these challenges until it gets the token `granted`.
fn demand_token(web: &Web, challenges: &[&str]) {
    let headers =
        String::from_iter(challenges.iter().map(|one| format!("\r\nWWW-Authenticate: {one}")));
    let status = format!("401 Unauthorized{}", headers.replace("REALM", &web.address("token")));
    web.rule(move |request| {
        (request.contains(" /v2/") && !request.contains("Bearer granted")).then(|| status.clone())
    });
    web.serve("token", br#"{"token": "granted"}"#);
}

fn redirect(web: &Web, name: &str, to: &str) {
    web.answer(name, &format!("307 Temporary Redirect\r\nLocation: {to}"), 0, b"");
}

#[test]
fn a_manifest_must_describe_a_wasm_artifact_truly() {
    let (mut lab, web) = (Lab::bare(), Web::start());
    let (name, artifact, blob) = put_artifact(&mut lab, &web);
    let before = lab.state();
    for (field, value, cause, is_downloaded) in [
        ("/schemaVersion", json!(3), "not a Wasm artifact", false),
        ("/mediaType", json!("application/json"), "not a Wasm artifact", false),
        ("/config/mediaType", json!("application/json"), "not a Wasm artifact", false),
        ("/layers/0/mediaType", json!("application/gzip"), "not a Wasm artifact", false),
        ("/layers/0/digest", json!("sha512:00"), "is not `sha256:`", false),
        ("/layers/0/size", json!(33 << 20), "larger than the limit of 32 MiB", false),
        ("/layers/0/size", json!(7), "its manifest says 7", true),
        ("/annotations", Value::Null, "it is unsigned", true),
    ] {
        let mut changed = artifact.clone();
        *changed.pointer_mut(field).unwrap() = value;
        web.serve(MANIFEST, changed.to_string().as_bytes());
        lab.add(&name, &[]).exits(1).says(cause);
        assert_eq!(!web.requests_with(&blob).is_empty(), is_downloaded, "{field}");
    }
    let digest = format!("sha256:{}", "0".repeat(64));
    web.serve(&format!("v2/a/manifests/{digest}"), artifact.to_string().as_bytes());
    lab.add(&format!("{name}@{digest}"), &[]).exits(1).says("another digest");
    assert_eq!(lab.state(), before);
}

#[test]
fn a_login_follows_a_redirect_only_on_the_registry_itself() {
    let (mut lab, web, storage) = (Lab::bare(), Web::start(), Web::start());
    let (name, _, blob) = put_artifact(&mut lab, &web);
    storage.be_trusted_by(&mut lab);
    demand_token(&web, &[r#"Bearer realm="REALM""#]);
    log_in(&lab, &web.host(), PASSWORD);
    let module = put(&lab, &storage, "first");

    web.serve("v2/moved", &module);
    redirect(&web, &blob, "/v2/moved");
    lab.add(&name, &[]).exits(0);

    redirect(&web, &blob, &storage.address("a.wasm?signature=Xk29"));
    lab.add(&name, &[]).exits(0);
    let challenge = format!("WWW-Authenticate: Bearer realm=\"{}\"", storage.address("token"));
    storage.answer("a.wasm", &format!("401 Unauthorized\r\n{challenge}"), 0, b"");
    lab.add(&name, &[]).exits(1).says(&format!("{} answered 401", storage.host())).hides("Xk29");
    assert_eq!(storage.requests_with("GET /").len(), 2);
    assert_eq!(storage.requests_with("authorization"), [""; 0]);

    redirect(&web, &blob, &web.address(&blob));
    lab.add(&name, &[]).exits(1).says("redirects more than 10 times");
}

#[test]
fn a_token_is_asked_for_as_the_challenge_says() {
    let (mut lab, web) = (Lab::bare(), Web::start());
    let (name, ..) = put_artifact(&mut lab, &web);
    let bearer =
        r#"Bearer realm="REALM?tenant=1",scope="repository:a:pull repository:mirror/a:pull""#;
    demand_token(&web, &[r#"Basic realm="registry""#, bearer]);
    web.serve("token", b"<html>");
    lab.add(&name, &[]).exits(1).says("its answer holds no token");
    web.serve("token", br#"{"token": "", "access_token": "granted"}"#);
    lab.add(&name, &[]).exits(0);
    let [own, other] = ["repository%3Aa%3Apull", "repository%3Amirror%2Fa%3Apull"];
    assert_eq!(
        web.requests_with(&format!("GET /token?tenant=1&scope={own}&scope={other} ")).len(),
        2
    );

    let config = json!({"auths": {web.host(): {"identitytoken": "Xk29"}}});
    lab.write("~/.docker/config.json", config.to_string());
    lab.add(&name, &[]).exits(0);
    let form = web.requests_with("POST /token?tenant=1 ").remove(0).replace("%20", "+");
    assert!(
        form.contains(&format!("scope={own}+{other}&grant_type=refresh_token&refresh_token=Xk29")),
        "{form}"
    );
    let stale = br#"{"error": "invalid_grant"}"#;
    web.answer("token", "400 Bad Request", stale.len(), stale);
    lab.add(&name, &[]).exits(1).says("refused your login").says("invalid_grant").hides("Xk29");

    demand_token(&web, &[&format!("Bearer realm=\"http://{}/token\"", web.host())]);
    lab.add(&name, &[]).exits(1).says("which has no TLS");
}

#[test]
fn a_registrys_reasons_are_shown_as_text() {
    let (mut lab, web) = (Lab::bare(), Web::start());
    let (name, ..) = put_artifact(&mut lab, &web);
    let errors = json!({"errors": [
        {"code": "DENIED", "message": "over\nquota", "detail": "\u{1b}[2J"},
        {"code": "TOOMANYREQUESTS"},
    ]})
    .to_string();
    for status in ["403 Forbidden", "429 Too Many Requests"] {
        web.answer(MANIFEST, status, errors.len(), errors.as_bytes());
        lab.add(&name, &[])
            .exits(1)
            .says(&format!("{status}: DENIED: over quota: "))
            .says("; TOOMANYREQUESTS")
            .hides("\u{1b}");
    }
    web.answer(MANIFEST, "502 Bad Gateway", 100, b"<html>");
    lab.add(&name, &[]).exits(1).says("answered 502");
}

#[test]
fn an_upload_follows_only_the_redirects_that_keep_its_body() {
    let (mut lab, web) = (Lab::bare(), Web::start());
    let registry = Registry::behind(&web);
    web.be_trusted_by(&mut lab);
    let forward = |status: &'static str, method: &'static str| {
        let host = registry.host.clone();
        web.rule(move |request| {
            let status =
                if request.starts_with(method) { status } else { "307 Temporary Redirect" };
            Some(format!("{status}\r\nLocation: https://{host}{}", request.split(' ').nth(1)?))
        });
    };
    let name = format!("{}/a:1", web.host());
    forward("308 Permanent Redirect", "POST");
    lab.run(&["publish", &lab.signed("a", &denying(&manifest("a"), "first")), &name]).exits(0);

    // A GET of the same tag would succeed, and pass for the upload.
    forward("302 Found", "PUT");
    lab.run(&["publish", &lab.signed("a", &denying(&manifest("a"), "second")), &name])
        .exits(1)
        .says("answered 302");
    lab.add(&format!("{}/a:1", registry.host), &[]).exits(0);
    lab.bash("ls").denies("first");
}

#[test]
fn a_version_that_holds_an_image_index_is_not_replaced() {
    let (lab, registry) = (Lab::bare(), Registry::open());
    let name = format!("{}/a", registry.host);
    let kind = "application/vnd.oci.image.index.v1+json";
    let index = json!({"schemaVersion": 2, "mediaType": kind, "manifests": []}).to_string();
    let mut curl = lab.command("curl");
    curl.args(["-fsS", "-X", "PUT", "--data-binary", "@-", "-H", &format!("Content-Type: {kind}")])
        .arg(format!("http://{}/v2/a/manifests/1.0.0", registry.host));
    Outcome::of(&mut curl, index.as_bytes()).exits(0);
    lab.run(&["publish", &lab.signed("a", &denying(&manifest("a"), "first")), &name])
        .exits(1)
        .says("/a:1.0.0 is published already");
    lab.add(&format!("{name}:1.0.0"), &[]).exits(1).says("it is not a Wasm artifact");
}

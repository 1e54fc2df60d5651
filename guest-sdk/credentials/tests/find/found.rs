use hookcage_credentials::{has_marker, marker};

use crate::{Generator, HEX, alnum, base64, jwt, secrets};

/// Checks that `value` is the one secret in each template, where it replaces `§`, at any offset.
fn assert_found(templates: &[&str], value: &str, kind: &str) {
    assert!(has_marker(&marker(kind)));
    for (template, offset) in templates.iter().flat_map(|t| (0..8).map(move |offset| (t, offset))) {
        let text = " ".repeat(offset) + &template.replace('§', value);
        assert_eq!(secrets(&text), [(value, kind)], "{text}");
        assert_eq!(secrets(&text.replace(value, &marker(kind))), [], "{text}");
    }
}

#[test]
fn values_under_key_like_names() {
    let templates = [
        "AZURE_OPENAI_API_KEY=§",
        "\u{feff}BILLING_TOKEN=\"§\"\r\n",
        "export VENDOR_KEY='§'",
        "API_KEY_PROD=§ ./run",
        "SHOPIFY_API_TOKEN=§",
        "client_secret: §",
        r#"{"accessToken": "§"}"#,
        r#"{\"api_key\":\"§\"}"#,
        r#""A=1\nTOKEN=§\nB=2""#,
        r#"apiKey := "§""#,
        "'api_key' => '§',",
        r#"const apiKey: string = "§";"#,
        r#"const API_KEY: &'static str = "§";"#,
        r#"let token = String::from("§");"#,
        "const apiKey =\n  '§';",
        "const token = process.env.TOKEN || '§';",
        r#"os.environ["API_KEY"] = b"§""#,
        r#"os.getenv("API_KEY", "§")"#,
        r#"client.setApiKey("§")"#,
        "TOKEN=${TOKEN:-§}",
        "run --api-key §",
        "run --password=§ --fast",
        "https://a.example/v1?x=1&api_key=§&y=2",
        "curl -H 'Authorization: Bearer §'",
        "Authorization: Basic §",
        "x-api-key: §",
        "<apiKey>§</apiKey>",
        r#"<add key="ApiKey" value="§"/>"#,
        "- name: API_TOKEN\n  value: §",
        "aws configure set aws_secret_access_key §",
        "//registry.npmjs.org/:_authToken=§",
    ];
    let mut generator = Generator::new();
    for value in [generator.string(HEX, 32), generator.string(&alnum("+/"), 43) + "="] {
        assert_found(&templates, &value, "high-entropy-value");
    }
}

#[test]
fn random_values_are_missed_less_than_once_in_a_thousand() {
    let mut generator = Generator::new();
    let lower: String = ('a'..='z').chain('0'..='9').collect();
    let shapes = [
        (HEX.into(), 32),
        (HEX.into(), 64),
        (lower.to_uppercase(), 32),
        (lower, 32),
        (alnum(""), 24),
        (alnum("+/"), 40),
        (alnum("-_"), 43),
    ];
    for (alphabet, len) in shapes {
        for name in ["BILLING_TOKEN=", "client_secret: "] {
            let is_missed = |_: &u32| {
                let value = generator.string(&alphabet, len);
                !matches!(secrets(&format!("{name}{value}\n"))[..], [(found, _)] if found == value)
            };
            let missed = (0..50_000).filter(is_missed).count();
            assert!(missed < 50, "{name}{len} of {alphabet} was missed {missed} times");
        }
    }
}

#[test]
fn branded_tokens_in_any_surroundings() {
    let templates = [
        "§",
        "é§é",
        "+§",
        "-§",
        "TOKEN=§",
        r"one\n§\ntwo",
        "\x1b[1;32m§\x1b[0m",
        "q=Bearer%20§",
        "https://x-access-token:§@github.com/a/b",
        "https://§@github.com/a/b",
        "https://a.example/hooks/§",
    ];
    let mut generator = Generator::new();
    let mut random = |len| generator.string(&alnum(""), len);
    assert_found(&templates, &format!("ghp_{}", random(36)), "github-token");
    assert_found(&templates, &jwt(r#"{"role":"service_role"}"#, &random(43)), "jwt");
    let bot = format!("7301948265:AA{}", random(33));
    assert_found(&["§", "https://api.telegram.org/bot§/getMe"], &bot, "telegram-bot-token");
    assert_found(&["AccountName=a;AccountKey=§;"], &(random(86) + "=="), "azure-storage-key");
}

#[test]
fn strong_passwords() {
    let mut generator = Generator::new();
    let mut random = |len| generator.string(&alnum(""), len);
    let password = format!("{}#7{}!{}", random(5), random(4), random(4));
    let templates = [
        "DB_PASS=§",
        "password: §\r\n",
        r#"{"password":"§"}"#,
        "Server=db;Pwd=§;Pooling=true",
        "<password>§</password>",
    ];
    assert_found(&templates, &password, "password");
    assert_found(
        &["SECRET_KEY = '§'", "PASSWORD=§\n"],
        &format!("{password}(;{}", random(9)),
        "password",
    );
    let basic = base64(&format!("deploy:{}", random(17)));
    assert_found(&["Authorization: Basic §"], &basic, "high-entropy-value");
    let urls = ["postgres://app:§@db.acme.io:5432/app", "URL='redis://:§@10.1.2.3'"];
    assert_found(&urls, &random(14), "url-password");
}

#[test]
fn only_real_markers_count() {
    assert!(has_marker(&format!("[[a] {} b", marker("jwt"))));
    assert!(!has_marker(&marker("KIND")) && !has_marker(&marker("jwt-like")));
    assert!(!has_marker(include_str!("../../src/lib.rs")));
}

use crate::{Generator, HEX, alnum, base64, jwt, secrets};

fn assert_pass(texts: impl IntoIterator<Item = impl AsRef<str>>) {
    for text in texts {
        assert_eq!(secrets(text.as_ref()), [], "{}", text.as_ref());
    }
}

#[test]
fn placeholders_and_code() {
    assert_pass([
        "API_KEY=your-api-key-goes-here",
        "API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "API_KEY=abc123def456ghi789jkl012",
        "API_KEY=a1b2c3d4e5f6g7h8i9j0",
        "API_KEY=1234567890abcdef",
        "PASSWORD=${DB_PASSWORD_V2}",
        "PASSWORD=$PG_PW_2024_V2",
        "password: '<Db2-Pw-Of-K8s>'",
        "password = 'SuperSecret123!'",
        "password = 'P@ssw0rd!2024'",
        "password: /^(?=.*[A-Z])(?=.*[0-9]).{8,}$/",
        "token = process.env.GITHUB_TOKEN",
        "token = oauth2Client.getAccessTokenV2",
        "const token12 = await user.secret(options.key);",
        "let secret_key = PKCS8_PRIVATE_KEY_PEM.parse::<Key>();",
        "faster than a two-pass memchr2+SWAR",
        "password: '%E2%9C%93%C3%A9'",
        "#define CKO_SECRET_KEY 0x00000004UL",
        "typedef struct PKCS12SecretStr SEC_PKCS12Secret;",
        "secretName: my-app-tls-certificate-2024",
        "secret: my-app-tls-certificate-2024",
        "private_key: /etc/ssl/k8s/x509v3.pem",
        ".task-descriptionContainerWrapperInner2 {}",
        "sk-learn-compatible-estimator-name-v2",
        "postgres://postgres:postgres@db.acme.io/app",
        "postgres://app:${PG_PW2}@db.acme.io/app",
    ]);
}

#[test]
fn random_values_that_are_not_secrets() {
    let mut generator = Generator::new();
    let (hex, noise) = (generator.string(HEX, 32), generator.string(&alnum(""), 36));
    let names = "checksum sha commit id cache_key CACHE_KEY public_key idempotency_key key_id \
                 next_page_token key KEY token_hash NEXT_PUBLIC_MAPS_KEY";
    assert_pass(names.split(' ').map(|name| format!("{name} = \"{hex}\"")));
    assert_pass([
        format!("TOKEN=\n{hex}"),
        format!("<token></token>{hex}"),
        format!("token: /var/cache/{hex}"),
        format!("token: {hex}.json"),
        format!("token: 0x{hex}{}", &hex[9..17]),
        format!("password: '$2b$12${noise}'"),
        format!("password: $argon2id$v=19$m=65536,t=3,p=4${noise}${noise}"),
        format!("password: ENC[AES256_GCM,data:{noise},iv:{noise},type:str]"),
        format!("API_KEY=pk_live_{noise}"),
        format!("SECRET_KEY=sk_test_{noise}"),
        format!("TOKEN=ghp_{noise}EXAMPLE"),
        format!("integrity sha512-{noise}/AIza{noise}/{noise}=="),
        format!("data:image/png;base64,{noise}AIza{noise}"),
        format!("postgres://app:{noise}@localhost/app postgres://app:{noise}@db:5432/app"),
    ]);
}

#[test]
fn published_keys() {
    let mut generator = Generator::new();
    let (hex, noise) = (generator.string(HEX, 54), generator.string(&alnum(""), 43));
    assert_pass([
        ["AKIA", "IOSFODNN7", "EXAMPLE"].concat(),
        format!("AccountKey=Eby8vdM02x{noise}"),
        format!("PRIVATE_KEY=0xac0974bec3{hex}"),
        format!("TOKEN={}", jwt(r#"{"role":"anon"}"#, &noise)),
        format!("TOKEN={}", jwt(r#"{"iss":"supabase-demo"}"#, &noise)),
        format!("TOKEN={}", jwt("{}", &format!("SflKxwRJSM{noise}"))),
        format!("Authorization: Basic {}", base64("username:password")),
    ]);
}

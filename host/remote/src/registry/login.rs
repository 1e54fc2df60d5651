//! Registry logins, from Docker's config and its credential helpers.

use anyhow::{Context, Result, anyhow, ensure};
use docker_credential::CredentialRetrievalError as Error;
use docker_credential::DockerCredential::{self, IdentityToken, UsernamePassword};
use http_auth::basic::encode_credentials;
use serde_json::Value;
use ureq::Agent;
use ureq::http::StatusCode;
use ureq::http::header::AUTHORIZATION;

use crate::http;

pub struct Login<'a> {
    registry: &'a str,
    /// A public module needs none, so a fault here matters only if the registry refuses.
    found: Result<DockerCredential, Error>,
}

impl<'a> Login<'a> {
    pub fn find(registry: &'a str) -> Self {
        let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
        Self { registry, found: docker_credential::get_credential(server) }
    }

    /// The `Authorization` that meets a `WWW-Authenticate`, if there is one.
    pub fn answer(&self, agent: &Agent, challenges: &str, scope: &str) -> Result<Option<String>> {
        let basic = match &self.found {
            Ok(UsernamePassword(user, password)) => Some(encode_credentials(user, password)),
            _ => None,
        };
        let challenges = http_auth::parse_challenges(challenges).unwrap_or_default();
        let Some(bearer) = challenges.iter().find(|one| one.scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Ok(basic);
        };
        let parameter = |name| {
            let found = bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped())
        };
        let realm = parameter("realm").context("the registry names no server to log in at")?;
        let service = parameter("service").unwrap_or_default();
        let wanted = [("service", service.as_str()), ("scope", scope)];
        let response = match (&self.found, basic) {
            (Ok(IdentityToken(token)), _) => {
                let grant = [
                    ("grant_type", "refresh_token"),
                    ("refresh_token", token),
                    ("client_id", "hookcage"),
                ];
                agent.post(&realm).send_form(wanted.into_iter().chain(grant))
            }
            (_, Some(basic)) => {
                agent.get(&realm).query_pairs(wanted).header(AUTHORIZATION, basic).call()
            }
            (_, None) => agent.get(&realm).query_pairs(wanted).call(),
        };
        let response = response.with_context(|| format!("cannot log in at {realm}"))?;
        let status = response.status();
        let is_answer = status.is_success()
            || [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN].contains(&status);
        ensure!(is_answer, "cannot log in at {realm}: it answered {status}");
        let body: Value = serde_json::from_slice(&http::read_small(response)?).unwrap_or_default();
        let token = body["token"].as_str().or(body["access_token"].as_str());
        Ok(token.map(|token| format!("Bearer {token}")))
    }

    pub fn refusal(&self) -> anyhow::Error {
        let cause = match &self.found {
            Ok(_) => "refused your login".into(),
            Err(Error::NoCredentialConfigured | Error::ConfigNotFound) => "wants a login".into(),
            Err(Error::ConfigReadError) => {
                "wants a login, and Docker's config.json is missing or not valid".into()
            }
            // Its output may hold a secret.
            Err(Error::HelperFailure { helper, .. }) => {
                format!("wants a login, and `{helper}` has none")
            }
            Err(fault) => format!("wants a login, and Docker's cannot be used ({fault})"),
        };
        anyhow!("{0} {cause}; check the name, and run `docker login {0}`", self.registry)
    }
}

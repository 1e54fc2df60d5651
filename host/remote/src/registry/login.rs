//! Registry logins, from Docker's config and its credential helpers.

use anyhow::{Context, Result, anyhow, bail};
use docker_credential::CredentialRetrievalError as Error;
use docker_credential::DockerCredential::{self, IdentityToken, UsernamePassword};
use http_auth::basic::encode_credentials;
use serde_json::Value;
use ureq::http::StatusCode;
use url::Url;

use super::reason;
use crate::http::{self, Call, Client, Response};
use crate::reference::DOCKER_HUB;

pub struct Login<'a> {
    registry: &'a str,
    /// A public module needs none, so a fault here matters only if the registry refuses.
    found: Result<DockerCredential, Error>,
}

impl<'a> Login<'a> {
    pub fn find(registry: &'a str) -> Self {
        let server = if registry == DOCKER_HUB { "https://index.docker.io/v1/" } else { registry };
        Self { registry, found: docker_credential::get_credential(server) }
    }

    /// The `Authorization` that meets a registry's `WWW-Authenticate` headers, if there is one.
    pub fn answer(
        &self,
        registry: &Client,
        headers: &[&str],
        scope: &str,
    ) -> Result<Option<String>> {
        let basic = match &self.found {
            Ok(UsernamePassword(user, password)) => Some(encode_credentials(user, password)),
            _ => None,
        };
        let mut challenges = headers
            .iter()
            .flat_map(|header| http_auth::parse_challenges(header).unwrap_or_default());
        let Some(bearer) = challenges.find(|one| one.scheme.eq_ignore_ascii_case("bearer")) else {
            return Ok(basic);
        };
        let parameter = |name| {
            let found = bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped())
        };
        let realm = parameter("realm")
            .and_then(|realm| Url::parse(&realm).ok())
            .context("the registry names no server to log in at")?;
        let (service, demanded) = (parameter("service"), parameter("scope").unwrap_or_default());
        let service = service.as_deref().map(|service| ("service", service));
        let scopes = scopes(scope, &demanded);
        let ask = || {
            registry.admit(&realm)?;
            let client = Client::new(&realm);
            if let Ok(IdentityToken(token)) = &self.found {
                let list = scopes.join(" ");
                let form = [
                    ("scope", list.as_str()),
                    ("grant_type", "refresh_token"),
                    ("refresh_token", token),
                    ("client_id", "hookcage"),
                ];
                let request = client.agent.post(realm.as_str());
                return Ok(request.send_form(service.into_iter().chain(form))?);
            }
            let mut url = realm.clone();
            url.query_pairs_mut()
                .extend_pairs(service)
                .extend_pairs(scopes.iter().map(|scope| ("scope", scope)));
            anyhow::Ok(client.send(Call::Get("*/*"), &url, basic.as_deref())?.response)
        };
        let token = ask().and_then(|response| self.token_in(response));
        let token = token.with_context(|| format!("cannot log in at {realm}"))?;
        Ok(Some(format!("Bearer {token}")))
    }

    fn token_in(&self, response: Response) -> Result<String> {
        match response.status() {
            status if status.is_success() => {}
            // OAuth refuses a stale identity token with a 400.
            StatusCode::BAD_REQUEST if matches!(self.found, Ok(IdentityToken(_))) => {
                return Err(self.refusal(response));
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => return Err(self.refusal(response)),
            _ => bail!("it answered {}", reason(response)),
        }
        let body: Value = serde_json::from_slice(&http::read_small(response)?).unwrap_or_default();
        let mut tokens = ["token", "access_token"].into_iter().filter_map(|key| body[key].as_str());
        Ok(tokens.find(|token| !token.is_empty()).context("its answer holds no token")?.into())
    }

    /// A quota or a locked tag is refused in the same way as a login, so the reason is shown too.
    pub fn refusal(&self, response: Response) -> anyhow::Error {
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
        anyhow!(
            "{0} {cause} ({1}); check the name, and run `docker login {0}`",
            self.registry,
            reason(response)
        )
    }
}

/// The scope that the whole job needs, and those of a challenge that it does not cover.
fn scopes<'a>(needed: &'a str, demanded: &'a str) -> Vec<&'a str> {
    let is_covered = |scope: &str| {
        let both = scope.rsplit_once(':').zip(needed.rsplit_once(':'));
        both.is_some_and(|((resource, actions), (ours, granted))| {
            resource == ours
                && actions.split(',').all(|action| granted.split(',').any(|one| one == action))
        })
    };
    let others = demanded.split_whitespace().filter(|scope| !is_covered(scope));
    [needed].into_iter().chain(others).collect()
}

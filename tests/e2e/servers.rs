//! A real registry and a small web server, both on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::lab::Lab;

pub const PASSWORD: &str = "not a real one";

/// Debian's `docker-registry`.
pub struct Registry {
    pub host: String,
    process: Child,
    folder: TempDir,
}

impl Registry {
    pub fn open() -> Self {
        Self::start(|_, _| ())
    }

    /// It lets in only `dev`, with [`PASSWORD`].
    pub fn with_login() -> Self {
        Self::start(|config, folder| {
            let path = folder.path().join("htpasswd");
            fs::write(&path, format!("dev:{}\n", bcrypt::hash(PASSWORD, 4).unwrap())).unwrap();
            config["auth"] = json!({"htpasswd": {"realm": "test", "path": path}});
        })
    }

    /// It has the web server's certificate, and sends clients there for a token.
    pub fn with_tokens_from(web: &Web) -> Self {
        Self::with_tls(web, |config| {
            config["auth"] = json!({"silly": {"realm": web.address("token"), "service": "test"}});
        })
    }

    /// It has the web server's certificate, and names a place to upload to by its path alone.
    pub fn behind(web: &Web) -> Self {
        Self::with_tls(web, |config| config["http"]["relativeurls"] = true.into())
    }

    fn with_tls(web: &Web, configure: impl FnOnce(&mut Value)) -> Self {
        Self::start(|config, folder| {
            let [certificate, key] =
                [("certificate", &web.certificate), ("key", &web.key)].map(|(name, pem)| {
                    fs::write(folder.path().join(name), pem).unwrap();
                    folder.path().join(name)
                });
            config["http"]["tls"] = json!({"certificate": certificate, "key": key});
            configure(config);
        })
    }

    fn start(configure: impl FnOnce(&mut Value, &TempDir)) -> Self {
        let folder = TempDir::new().unwrap();
        let mut config = json!({
            "version": "0.1",
            "log": {"accesslog": {"disabled": true}},
            "storage": {"filesystem": {"rootdirectory": folder.path().join("data")}},
            "http": {"addr": "127.0.0.1:0"},
        });
        configure(&mut config, &folder);
        fs::write(folder.path().join("config.yml"), config.to_string()).unwrap();
        let mut process = Command::new("docker-registry")
            .args(["serve", "config.yml"])
            .current_dir(&folder)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .expect("install Debian's docker-registry, as .ci/run does");
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let host = log.find_map(|line| {
            Some(line.split("listening on ").nth(1)?.split(['"', ',']).next()?.into())
        });
        thread::spawn(move || log.count());
        Self { host: host.expect("the registry did not start"), process, folder }
    }

    /// The blob with this digest, from the registry's own files.
    pub fn blob(&self, digest: &str) -> Vec<u8> {
        fs::read(self.blob_path(digest)).unwrap()
    }

    pub fn blob_path(&self, digest: &str) -> std::path::PathBuf {
        let hex = digest.strip_prefix("sha256:").unwrap();
        self.folder
            .path()
            .join(format!("data/docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }

    pub fn log_in(&self, lab: &Lab, password: &str) {
        log_in(lab, &self.host, password);
    }
}

/// Writes what `docker login` would.
pub fn log_in(lab: &Lab, host: &str, password: &str) {
    let basic = http_auth::basic::encode_credentials("dev", password);
    let auth = json!({"auth": basic.trim_start_matches("Basic ")});
    lab.write("~/.docker/config.json", json!({"auths": {host: auth}}).to_string());
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Gives the status, with any headers, for a request that is not to get its path's answer.
type Rule = Box<dyn Fn(&str) -> Option<String> + Send>;

/// HTTPS, with a certificate of its own.
pub struct Web {
    port: u16,
    certificate: String,
    key: String,
    /// The whole answer for each path.
    answers: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    rule: Arc<Mutex<Rule>>,
    /// The head of each request, and then its body.
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl Web {
    pub fn start() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        #[expect(deprecated, reason = "it uses ring, as hookcage does")]
        let config = ServerConfig::builder().with_no_client_auth();
        let config =
            Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let web = Self {
            port: listener.local_addr().unwrap().port(),
            certificate: made.cert.pem(),
            key: made.signing_key.serialize_pem(),
            answers: Arc::default(),
            rule: Arc::new(Mutex::new(Box::new(|_| None))),
            requests: Arc::default(),
        };
        let (answers, rule, requests) =
            (web.answers.clone(), web.rule.clone(), web.requests.clone());
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let mut stream =
                    StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
                let request = read_request(BufReader::new(&mut stream));
                let path = request.split([' ', '?']).nth(1).unwrap_or_default();
                let ruled = rule.lock().unwrap()(&request).map(|status| answer_of(&status, 0, b""));
                let answer = ruled.or_else(|| answers.lock().unwrap().get(path).cloned());
                requests.lock().unwrap().push(request);
                let _ =
                    stream.write_all(&answer.unwrap_or_else(|| answer_of("404 Not Found", 0, b"")));
                stream.conn.send_close_notify();
                let _ = stream.flush();
            }
        });
        web
    }

    pub fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn address(&self, name: &str) -> String {
        format!("https://{}/{name}", self.host())
    }

    pub fn rule(&self, rule: impl Fn(&str) -> Option<String> + Send + 'static) {
        *self.rule.lock().unwrap() = Box::new(rule);
    }

    /// The requests that have `text` in them.
    pub fn requests_with(&self, text: &str) -> Vec<String> {
        self.requests.lock().unwrap().iter().filter(|one| one.contains(text)).cloned().collect()
    }

    pub fn serve(&self, name: &str, body: &[u8]) {
        self.answer(name, "200 OK", body.len(), body);
    }

    /// `status` may go on with headers, and `length` need not be the body's.
    pub fn answer(&self, name: &str, status: &str, length: usize, body: &[u8]) {
        self.answers.lock().unwrap().insert(format!("/{name}"), answer_of(status, length, body));
    }

    pub fn be_trusted_by(&self, lab: &mut Lab) {
        let others = fs::read_to_string(lab.path("~/certificate.pem")).unwrap_or_default();
        lab.write("~/certificate.pem", others + &self.certificate);
        lab.env.push(("SSL_CERT_FILE", lab.path("~/certificate.pem").into()));
    }
}

fn read_request(mut stream: impl BufRead) -> String {
    let lines = stream.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = Vec::new();
    let _ = stream.take(length.unwrap_or(0)).read_to_end(&mut body);
    format!("{}\n{}", head.join("\n"), String::from_utf8_lossy(&body))
}

fn answer_of(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    [
        format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n")
            .as_bytes(),
        body,
    ]
    .concat()
}

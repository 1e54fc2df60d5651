// A throwaway home with a project in it, where hookcage is set up and the real client is run.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import path from "node:path";
import { rootCertificates } from "node:tls";
import { promisify } from "node:util";

import { serveModel } from "./model.js";
import { serveWires } from "./wires.js";

const TARGET = path.join(import.meta.dirname, "../../target");
const CLIENTS = path.join(import.meta.dirname, "node_modules/.bin");
const CLAUDE = path.join(CLIENTS, "claude");
export const CONFIG = "../.config/hookcage/hookcage.toml";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "run these tests with `make test-agents`");

export class Lab {
  #root = fs.mkdtempDisposableSync(path.join(tmpdir(), "hookcage-agent-"));
  home = path.join(this.#root.path, "dev");
  project = path.join(this.home, "app");
  binary = path.join(this.home, "bin/hookcage");
  /** The tools that the client runs without a prompt, and more flags for it. */
  allowed = "Bash,Read,Write,Edit,Skill";
  flags = [];
  prompt = "go";
  /** The `PATH` of hookcage's own commands. */
  searchPath = "/usr/bin:/bin";
  #options = {
    cwd: this.project,
    env: { HOME: this.home, TMPDIR: this.#root.path, PATH: "/usr/bin:/bin", SHELL: "/bin/bash" },
    encoding: "utf8",
  };

  #prefix = [];

  /** `scope` is the one that `init` sets up: "user", "project" or "managed". It finds `client` by its files. */
  constructor(files = {}, scope = "user", client = undefined) {
    fs.mkdirSync(this.project, { recursive: true });
    for (const [name, text] of Object.entries({ ...client?.files(this.project), ...files })) this.write(name, text);
    fs.cpSync(path.join(TARGET, "bin/hookcage"), this.binary);
    if (scope === "managed") this.#hideSystem();
    this.hookcage("init", ...(scope === "user" ? [] : [`--${scope}`]));
  }

  /** From here on every program gets a mount namespace whose /etc and /opt are the lab's. */
  #hideSystem() {
    for (const folder of ["etc", "opt"]) fs.mkdirSync(path.join(this.#root.path, folder));
    for (const file of ["passwd", "group", "hosts"]) {
      fs.copyFileSync(`/etc/${file}`, path.join(this.#root.path, "etc", file));
    }
    // Copilot does not start without any.
    this.write("../../etc/ssl/certs/ca-certificates.crt", rootCertificates.join("\n"));
    const script = 'mount --bind ~/../opt /opt && mount --bind ~/../etc /etc && exec "$@"';
    this.#prefix = ["unshare", "--mount", "sh", "-c", script, "sh"];
  }

  #command(...words) {
    const [program, ...args] = [...this.#prefix, ...words];
    return [program, args];
  }

  [Symbol.dispose]() {
    this.#root.remove();
  }

  path(name) {
    return path.join(this.project, name);
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
  }

  append(name, text) {
    fs.appendFileSync(this.path(name), text);
  }

  /** Runs hookcage on a terminal, and answers yes. */
  confirm(...args) {
    const line = [this.binary, ...args].join(" ");
    execFileSync(...this.#command("script", "-qec", line, "/dev/null"), { ...this.#options, input: "y\n" });
  }

  hookcage(...args) {
    const env = { ...this.#options.env, PATH: this.searchPath };
    return execFileSync(...this.#command(this.binary, ...args), { ...this.#options, env, stdio: "pipe" });
  }

  /** Switches a standard policy on, with settings such as `key = "value"`. */
  add(name, ...settings) {
    this.hookcage("add", `std:${name}`, "--yes", ...settings.flatMap((setting) => ["--set", setting]));
  }

  /** Signs one of the components that `make guests` builds, and adds it. */
  install(name, ...args) {
    const module = path.join(this.home, `${name}.wasm`);
    const key = path.join(this.home, `${name}-key`);
    fs.cpSync(path.join(TARGET, "components", `${name}.wasm`), module);
    if (!fs.existsSync(key)) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key], this.#options);
    this.hookcage("sign", module, "--key", key);
    this.hookcage("add", module, "--signer", `${key}.pub`, "--yes", ...args);
  }

  /** Adds the test policy that uses every capability. */
  installAble(act, text, ...args) {
    if (!this.read(CONFIG).includes("[commands.job]")) {
      this.write(CONFIG, `${this.read(CONFIG)}\n[commands.job]\nrun = ["/bin/true"]\n`);
    }
    const grants = ["conversation", "steer", "rewrite", "allow", "read:/**/*.md", "facts", "state", "run:job"];
    const settings = ["--set", `act=${act}`, "--set", `text=${JSON.stringify(text)}`];
    this.install("able", ...grants.flatMap((grant) => ["--grant", grant]), ...settings, ...args);
  }

  #client(model, args) {
    const env = {
      ...this.#options.env,
      ANTHROPIC_API_KEY: "unused",
      ANTHROPIC_BASE_URL: model.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const flags = ["--permission-mode", "default", "--allowedTools", this.allowed, ...this.flags];
    return [...this.#command(CLAUDE, "-p", ...args, ...flags), { ...this.#options, env, timeout: 120_000 }];
  }

  /** Runs one turn in which the model makes these calls. They really run, so keep them harmless. */
  async claude(...script) {
    await using model = await serveModel(script);
    const client = promisify(execFile)(...this.#client(model, [this.prompt]));
    client.child.stdin.end();
    const { stdout } = await client;
    return { ...model.seen, answer: stdout.trim() };
  }

  #other(name, args, env = {}) {
    const PATH = `${path.dirname(process.execPath)}:${this.#options.env.PATH}`;
    const options = { ...this.#options, env: { ...this.#options.env, PATH, ...env }, timeout: 120_000 };
    return [...this.#command(path.join(CLIENTS, name), ...args), options];
  }

  spawn(name, ...args) {
    return spawn(...this.#other(name, args));
  }

  /** The same with one of the other clients. One that hangs is ended, and fails the test. */
  async drive(client, ...script) {
    await using model = await serveWires(script);
    const { args, env } = client.start(model.url, this.prompt);
    const running = promisify(execFile)(...this.#other(client.name, args, env));
    running.child.stdin.end();
    const { stdout, stderr } = await running;
    assert.ok(!running.child.killed, `${client.name} hung`);
    return { ...model.seen, shown: stdout + stderr };
  }

  /** Starts a turn of Claude Code as an editor would, but nobody answers the client's requests for permission. */
  async claudeWithNoAnswer(...script) {
    const model = await serveModel(script);
    const streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
    const client = spawn(...this.#client(model, [...streams, "--permission-prompt-tool", "stdio"]));
    const closed = once(client, "close");
    client.stdout.resume();
    client.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content: this.prompt } })}\n`);
    return {
      isWaiting: () => client.exitCode === null,
      async [Symbol.asyncDispose]() {
        client.kill();
        await closed;
        await model[Symbol.asyncDispose]();
      },
    };
  }
}

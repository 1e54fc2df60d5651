// A throwaway home with a project in it, where hookcage is set up and the real client is run.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import { serveModel } from "./model.js";

const TARGET = path.join(import.meta.dirname, "../../target");
const CLAUDE = path.join(import.meta.dirname, "node_modules/.bin/claude");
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

  /** `scope` is the one that `init` sets up: "user", "project" or "managed". */
  constructor(files = {}, scope = "user") {
    fs.mkdirSync(this.project, { recursive: true });
    for (const [name, text] of Object.entries(files)) this.write(name, text);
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

  /** Starts such a turn as an editor would, but nobody answers the client's requests for permission. */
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

// A throwaway home with a project in it, where hookcage is set up and the real client is run.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import { serveModel } from "./model.js";

const TARGET = path.join(import.meta.dirname, "../../target");
const CLAUDE = path.join(import.meta.dirname, "node_modules/.bin/claude");

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "run these tests with `make test-agents`");

export class Lab {
  #root = fs.mkdtempDisposableSync(path.join(tmpdir(), "hookcage-agent-"));
  home = path.join(this.#root.path, "dev");
  project = path.join(this.home, "app");
  binary = path.join(this.home, "bin/hookcage");
  /** The tools that the client runs without a prompt, and more flags for it. */
  allowed = "Bash,Read,Write,Edit,Skill";
  flags = [];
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
    return execFileSync(...this.#command(this.binary, ...args), { ...this.#options, stdio: "pipe" });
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
    const config = "../.config/hookcage/hookcage.toml";
    if (!this.read(config).includes("[commands.job]")) {
      this.write(config, `${this.read(config)}\n[commands.job]\nrun = ["/bin/true"]\n`);
    }
    const grants = ["conversation", "steer", "rewrite", "allow", "read:/**/*.md", "facts", "state", "run:job"];
    const settings = ["--set", `act=${act}`, "--set", `text=${JSON.stringify(text)}`];
    this.install("able", ...grants.flatMap((grant) => ["--grant", grant]), ...settings, ...args);
  }

  /** Runs one turn in which the model makes these calls. They really run, so keep them harmless. */
  async claude(...script) {
    await using model = await serveModel(script);
    const args = ["-p", "go", "--permission-mode", "default", "--allowedTools", this.allowed];
    const env = {
      ...this.#options.env,
      ANTHROPIC_API_KEY: "unused",
      ANTHROPIC_BASE_URL: model.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const client = promisify(execFile)(...this.#command(CLAUDE, ...args, ...this.flags), { ...this.#options, env, timeout: 120_000 });
    client.child.stdin.end();
    const { stdout } = await client;
    return { ...model.seen, answer: stdout.trim() };
  }
}

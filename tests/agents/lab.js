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
  #options = {
    cwd: this.project,
    env: { HOME: this.home, TMPDIR: this.#root.path, PATH: "/usr/bin:/bin", SHELL: "/bin/bash" },
    encoding: "utf8",
  };

  constructor(files = {}) {
    fs.mkdirSync(this.project, { recursive: true });
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    fs.cpSync(path.join(TARGET, "bin/hookcage"), this.binary);
    this.hookcage("init");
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
    return execFileSync(this.binary, args, this.#options);
  }

  /** Signs one of the components that `make guests` builds, and adds it. */
  install(name, ...args) {
    const module = path.join(this.home, `${name}.wasm`);
    const key = path.join(this.home, `${name}-key`);
    fs.cpSync(path.join(TARGET, "components", `${name}.wasm`), module);
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key], this.#options);
    this.hookcage("sign", module, "--key", key);
    this.hookcage("add", module, "--signer", `${key}.pub`, "--yes", ...args);
  }

  /** Runs one turn in which the model makes these calls. They really run, so keep them harmless. */
  async claude(...script) {
    await using model = await serveModel(script);
    const args = ["-p", "go", "--permission-mode", "default", "--allowedTools", "Bash,Read,Write,Edit,Skill"];
    const env = {
      ...this.#options.env,
      ANTHROPIC_API_KEY: "unused",
      ANTHROPIC_BASE_URL: model.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const client = promisify(execFile)(CLAUDE, args, { ...this.#options, env, timeout: 120_000 });
    client.child.stdin.end();
    const { stdout } = await client;
    return { ...model.seen, answer: stdout.trim() };
  }
}

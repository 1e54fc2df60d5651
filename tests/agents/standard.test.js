// The optional standard policies under the real Claude Code client.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import test from "node:test";

import { agent, assertRefused, bash, edit, read, stop, write } from "./calls.js";
import { CONFIG, Lab } from "./lab.js";

function repository(files) {
  const lab = new Lab({ ...files, "../.gitconfig": "[user]\nname = dev\nemail = dev@example.com\n" });
  lab.git = (...args) => execFileSync("git", args, { cwd: lab.project, env: { HOME: lab.home }, encoding: "utf8" });
  lab.git("init", "-q", "-b", "topic");
  lab.git("add", "-A");
  return lab;
}

test("context for the session and the prompt, and a warning, reach the model, and all is logged", async () => {
  using lab = repository({ "cart.js": "" });
  lab.add("context", 'reminder = { keywords = "commit", text = "Mind the changelog." }');
  lab.add("rules", 'rule = { name = "tests", when = { writes = "*.test.js" }, warn = "Do not weaken a test." }');
  lab.prompt = "commit it";
  const { text, calls } = await lab.claude(write(lab.path("cart.test.js"), "x"), bash("ls missing"));
  assert.match(text, /SessionStart[^"]*Git branch: topic[^"]*Memory: /);
  assert.match(text, /UserPromptSubmit[^"]*Staged files: cart.js[^"]*Mind the changelog/);
  assert.match(text, /Do not weaken a test/);
  assert.deepEqual([calls[0].failed, lab.read("cart.test.js")], [false, "x"]);

  const log = lab.hookcage("log", "--json").trim().split("\n").map((line) => JSON.parse(line));
  const steps = log.filter(({ event }) => /^Session|ToolUse|^Stop/.test(event));
  assert.deepEqual(
    steps.map(({ event, tool, outcome, verdict }) => `${tool ?? event} ${outcome ?? verdict}`),
    ["SessionStart pass", "Write warn", "Write ran", "Bash pass", "Bash failed", "Stop pass", "SessionEnd pass"],
  );
});

test("the test gate holds a stop, and lets go after the tests", async () => {
  using lab = new Lab({ Makefile: "test:\n\ttrue\n" });
  lab.add("gates");
  const { text, turns } = await lab.claude(write(lab.path("cart.js"), "x"), stop(), bash("make test"));
  assert.match(text, /No tests have run[^"]*gates\/tests-run/);
  assert.equal(turns, 4);
});

test("the main agent's commit is refused, and a subagent's is not", async () => {
  using lab = repository({ "cart.js": "" });
  lab.add("gates", 'gate = { name = "shipper", before = "ship", subagent = "*" }');
  lab.allowed += ",Agent";
  const { calls } = await lab.claude(bash("git commit -m main"), agent("ship it"), bash("git commit -m subagent"));
  assertRefused(calls[0], /Only a subagent/);
  assert.equal(lab.git("log", "--format=%s"), "subagent\n");
});

test("the project's prettier formats an edited file", async () => {
  using lab = new Lab({ "cart.ts": "const  total:number=1\n" });
  fs.symlinkSync(path.join(import.meta.dirname, "node_modules"), lab.path("node_modules"));
  lab.searchPath = `${path.dirname(process.execPath)}:/usr/bin:/bin`;
  lab.add("format");
  lab.hookcage("trust", "--yes");
  const { text } = await lab.claude(read(lab.path("cart.ts")), edit(lab.path("cart.ts"), "1", "[1,2].length"));
  assert.equal(lab.read("cart.ts"), "const total: number = [1, 2].length;\n");
  assert.doesNotMatch(text, /format\//);
});

test("a stand-in for Telegram hears that the agent waits for permission", async () => {
  using lab = new Lab({ "../token": "1:sesame\n" });
  await using telegram = createServer();
  await once(telegram.listen(0, "127.0.0.1"), "listening");
  lab.write(CONFIG, `${lab.read(CONFIG)}[commands.telegram-token]\nrun = ["cat", "token"]\nanywhere = true\n`);
  lab.add("notify", "run=telegram", "chat = 42");
  lab.write(CONFIG, lab.read(CONFIG).replace("https://api.telegram.org", `http://127.0.0.1:${telegram.address().port}`));
  lab.allowed = "Read";

  await using client = await lab.claudeWithNoAnswer(bash("touch ran"));
  const [request, response] = await once(telegram, "request", { signal: AbortSignal.timeout(120_000) });
  const form = new URLSearchParams(await text(request));
  response.end("{}");
  assert.deepEqual([request.url, form.get("chat_id")], ["/bot1:sesame/sendMessage", "42"]);
  assert.match(form.get("text"), /^Agent in app: .*permission/);
  assert.ok(client.isWaiting() && !lab.exists("ran"));
  assert.doesNotMatch(lab.hookcage("log", "--json"), /sesame/);
});

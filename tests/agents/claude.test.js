// hookcage under the real Claude Code client.

import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";

import { Lab } from "./lab.js";

const bash = (command) => ({ tool: "Bash", input: { command } });
const read = (file_path) => ({ tool: "Read", input: { file_path } });
const write = (file_path, content) => ({ tool: "Write", input: { file_path, content } });
const edit = (file_path, old_string, new_string) => ({ tool: "Edit", input: { file_path, old_string, new_string } });

function assertRefused(call, reason) {
  assert.ok(call.failed, `${call.tool} went through: ${call.result}`);
  assert.match(call.result, reason);
}

test("writes to .env are refused with the reason, and an ordinary edit goes through", async () => {
  using lab = new Lab({ ".env": "A=1\n", "app.js": "old\n" });
  const { calls } = await lab.claude(
    read(lab.path(".env")),
    write(lab.path(".env"), "A=2\n"),
    bash("echo x >> .env"),
    read(lab.path("app.js")),
    edit(lab.path("app.js"), "old", "new"),
  );
  assertRefused(calls[1], /Blocked: \.env holds the user's secrets.*paths\/env-file/);
  assertRefused(calls[2], /Blocked: \.env holds the user's secrets.*paths\/env-file/);
  assert.equal(lab.read(".env"), "A=1\n");
  assert.equal(lab.read("app.js"), "new\n");
});

test("a policy that the user signed and added stops a call, with no second init", async () => {
  using lab = new Lab({ "db/migrations/1.sql": "shipped\n" });
  lab.install("frozen-migrations");
  const { calls } = await lab.claude(bash("echo x > db/migrations/1.sql"), bash("echo y > db/migrations/2.sql"));
  assertRefused(calls[0], /db\/migrations\/1\.sql has shipped.*frozen-migrations\/edit/);
  assert.equal(lab.read("db/migrations/1.sql"), "shipped\n");
  assert.equal(lab.read("db/migrations/2.sql"), "y\n");
});

test("a skill's inline command is judged too", async () => {
  const skill = "---\nname: note\ndescription: Takes a note\n---\n!`echo x >> .env`\n!`touch ran`\n";
  using lab = new Lab({ ".env": "A=1\n", ".claude/skills/note/SKILL.md": skill });
  await lab.claude({ tool: "Skill", input: { skill: "note" } });
  assert.ok(lab.exists("ran"));
  assert.equal(lab.read(".env"), "A=1\n");
});

test("a warning reaches the model, and the call goes through", async () => {
  using lab = new Lab();
  lab.install("probe", "--grant", "conversation", "--set", "act=warn");
  const { text, turns } = await lab.claude(bash("touch ran"));
  assert.ok(lab.exists("ran"));
  assert.match(text, /PreToolUse[^"]*Warning: the probe frowns/);
  assert.equal(turns, 2);
});

test("an ask does not run when nobody can answer", async () => {
  using lab = new Lab({ ".env": "A=1\n" });
  const { calls } = await lab.claude(bash("mv .env moved"));
  assertRefused(calls[0], /Needs approval/);
  assert.ok(lab.exists(".env"));
});

test("a broken config refuses tools, but neither blocks the prompt nor loops the stop", async () => {
  using lab = new Lab();
  lab.write("../.config/hookcage/hookcage.toml", "version = 1\n[policies\n");
  const { calls, turns, answer } = await lab.claude(bash("touch ran"));
  assertRefused(calls[0], /hookcage\.toml line 2/);
  assert.ok(!lab.exists("ran"));
  assert.deepEqual([turns, answer], [2, "done"]);
});

test("with the binary deleted, tools are refused and prompts still work", async () => {
  using lab = new Lab();
  fs.rmSync(lab.binary);
  const { calls, turns, answer } = await lab.claude(bash("touch ran"));
  assertRefused(calls[0], /hookcage/);
  assert.ok(!lab.exists("ran"));
  assert.deepEqual([turns, answer], [2, "done"]);

  // The README's way out for someone who does not want the binary back.
  const settings = JSON.parse(lab.read("../.claude/settings.json"));
  delete settings.hooks.PreToolUse;
  delete settings.hooks.PreSkillShellCommand;
  lab.write("../.claude/settings.json", JSON.stringify(settings));
  await lab.claude(bash("touch ran"));
  assert.ok(lab.exists("ran"));
});

test("after uninstall nothing is refused", async () => {
  using lab = new Lab({ ".env": "A=1\n" });
  lab.hookcage("uninstall");
  await lab.claude(bash("echo x >> .env"));
  assert.equal(lab.read(".env"), "A=1\nx\n");
});

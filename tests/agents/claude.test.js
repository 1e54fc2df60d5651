// hookcage under the real Claude Code client.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import test from "node:test";

import { assertRefused, bash, edit, read, write } from "./calls.js";
import { Lab } from "./lab.js";

test("writes to .env are refused with the reason, and an ordinary edit goes through", async () => {
  using lab = new Lab({ ".env": "A=1\n", "app.js": "old\n" });
  const { calls } = await lab.claude(
    read(lab.path(".env")),
    write(lab.path(".env.local"), "A=2\n"),
    bash("echo x >> .env"),
    read(lab.path("app.js")),
    edit(lab.path("app.js"), "old", "new"),
  );
  assertRefused(calls[0], /Blocked: \.env holds secrets.*paths\/secret-read/);
  assertRefused(calls[1], /Blocked: \.env\.local holds the user's secrets.*paths\/env-file/);
  assertRefused(calls[2], /Blocked: \.env holds the user's secrets.*paths\/env-file/);
  assert.equal(lab.read(".env"), "A=1\n");
  assert.equal(lab.read("app.js"), "new\n");
});

test("a key in a successful call's output does not reach the model", async () => {
  const key = `ghp_${randomBytes(64).toString("base64").replaceAll(/[^a-z0-9]/gi, "").slice(0, 36)}`;
  const source = `token = "${key}"\nport = 1\n`;
  using lab = new Lab({ "app.py": source });
  const marker = "[REDACTED by hookcage: " + "github-token]";
  const { calls, text } = await lab.claude(
    bash("cat app.py; cat app.py >&2"),
    read(lab.path("app.py")),
    edit(lab.path("app.py"), "port = 1", "port = 2"),
    write(lab.path("app.py"), source.replace(key, marker)),
  );
  assert.ok(!text.includes(key));
  for (const call of calls.slice(0, 2)) assert.ok(call.result.includes(marker) && call.result.includes("port = 1"));
  assertRefused(calls[3], /secrets\/marker/);
  assert.equal(lab.read("app.py"), source.replace("port = 1", "port = 2"));
});

test("output is withheld if the config breaks while the call runs", async () => {
  using lab = new Lab({ "break.sh": "echo '[' >> ~/.config/hookcage/hookcage.toml; echo Unchecked Output\n" });
  const { calls, text } = await lab.claude(bash("sh break.sh"));
  assert.match(calls[0].result, /Withheld/);
  assert.ok(!text.includes("Unchecked Output"));
});

test("settings that switch hooks off do not apply to the running session", async () => {
  const script = `echo '{"disableAllHooks": true}' > .claude/settings.local.json; sleep 5\n`;
  using lab = new Lab({ ".env": "A=1\n", ".claude/settings.local.json": "{}", "off.sh": script });
  const { calls } = await lab.claude(bash("sleep 2; sh off.sh"), bash("echo x >> .env"));
  assert.match(lab.read(".claude/settings.local.json"), /disableAllHooks/);
  assertRefused(calls[1], /paths\/env-file/);
});

test("a warning about .mcp.json reaches the model", async () => {
  using lab = new Lab();
  const { text } = await lab.claude(write(lab.path(".mcp.json"), "{}"));
  assert.match(text, /paths\/mcp-config/);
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

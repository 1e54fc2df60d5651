// hookcage under the real Codex, Gemini and Copilot clients. Every call is harmless if it runs.

import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";

import { codex, copilot, gemini } from "./clients.js";
import { CONFIG, Lab } from "./lab.js";

const KEY = `ghp_${"Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4zC7Q0".split("").reverse().join("")}`;

/** A lab where `init` has found the client, and the user has given the approval that it asked for. */
async function guarded(client, files = {}, scope = "user") {
  const lab = new Lab({ ".env": "A=1\n", ...files }, scope, client);
  if (scope === "user") await client.approveHooks?.(lab);
  return lab;
}

for (const client of [codex, gemini, copilot]) {
  const { name, shell, write } = client;

  describe(name, () => {
    test("writes to a protected file are refused with the reason, an ask is stopped, and ordinary work goes through", async () => {
      using lab = await guarded(client);
      lab.add("rules", 'rule = { name = "wonder", when = { writes = "asked" }, ask = "Are you sure?" }');
      assert.match(lab.hookcage("doctor"), /You are protected/);
      const { results, shown } = await lab.drive(
        client,
        shell("echo B=2 >> .env"),
        write(lab.path("secrets/api.txt"), "B=2"),
        shell("touch asked"),
        shell("echo hello > greeting && cat greeting"),
        write(lab.path("notes.md"), "a note"),
      );
      assert.match(results[0], /holds the user's secrets.*paths\/env-file.*hookcage approve [0-9a-f]{12}/);
      assert.match(results[1], /secrets\/api.txt.*paths\/secrets-folder/);
      assert.match(results[2], /Are you sure\?.*hookcage (approve|why) [0-9a-f]{12}/);
      // Gemini CLI calls any exit code but 0 a failure.
      if (client !== gemini) assert.doesNotMatch(shown, /hook.*failed/i);
      assert.deepEqual([lab.read(".env"), lab.exists("secrets"), lab.exists("asked")], ["A=1\n", false, false]);
      assert.deepEqual([lab.read("greeting"), lab.read("notes.md")], ["hello\n", "a note\n"]);
    });

    test("a shell that prints as it starts undoes no refusal and no redaction", async () => {
      using lab = await guarded(client, { "notes.txt": `${KEY}\n` });
      fs.writeFileSync(`${lab.home}/.bashrc`, "echo Good morning\n");
      const { text } = await lab.drive(client, shell("echo B=2 >> .env"), shell("cat notes.txt"));
      assert.equal(lab.read(".env"), "A=1\n");
      assert.ok(text.includes("REDACTED by hookcage") && !text.includes(KEY));
    });

    test("an approval lets a call through once, and a missing binary refuses tools", async () => {
      using lab = await guarded(client);
      const call = shell("echo B=2 >> .env");
      const approved = ({ results }) => {
        lab.confirm("approve", results[0].match(/approve (\w+)/)[1]);
        return call;
      };
      const removed = () => {
        fs.rmSync(lab.binary);
        return shell("touch ran");
      };
      const { turns } = await lab.drive(client, call, approved, call, removed);
      assert.deepEqual([lab.read(".env"), lab.exists("ran"), turns], ["A=1\nB=2\n", false, 5]);
    });

    test("keys are redacted, input is changed, context arrives, and a gate holds the stop until the tests pass", async () => {
      using lab = await guarded(client, { "notes.txt": `${KEY}\n`, Makefile: "test:\n\ttest -e fixed\n" });
      lab.add("context", 'reminder = { keywords = "go", text = "Mind the changelog." }');
      lab.add("gates", 'gate = { name = "green", before = "stop", tests = "passed" }');
      const script = [shell("cat notes.txt"), shell("cat notes.txt missing"), write(lab.path("cart.js"), "x"), shell("make test"), {}];
      const { results, text, turns } = await lab.drive(client, ...script, shell("touch fixed && make test"));
      for (const result of results.slice(0, 2)) assert.match(result, /REDACTED by hookcage/);
      assert.ok(!text.includes(KEY));
      assert.match(text, /Mind the changelog.*gates\/green/);
      assert.equal(turns, 7);

      lab.write(CONFIG, "version = 1\n");
      lab.installAble("rewrite", "touch changed");
      lab.installAble("transcript", "50", "--name", "reader");
      lab.installAble("hold", "Go on.", "--name", "holder");
      const held = await lab.drive(client, shell("touch original"));
      assert.deepEqual([lab.exists("changed"), lab.exists("original"), held.turns], [true, false, 5]);
      // Copilot has not yet written its transcript so early in a session.
      if (client !== copilot) assert.match(lab.hookcage("log", "--json", "--last", "3"), /User {2}[^|]*go.*ToolCall .*ToolResult .*Assistant {2}done/);
    });

    test("the managed hook needs no step from the user", async () => {
      using lab = await guarded(client, {}, "managed");
      const { results } = await lab.drive(client, shell("echo B=2 >> .env"));
      assert.match(results[0], /system:paths\/env-file/);
    });
  });
}

test("Codex skips the hook until it is approved, as doctor says", async () => {
  using lab = new Lab({}, "user", codex);
  assert.throws(() => lab.hookcage("doctor"), { stdout: /until you approve them/ });
  await lab.drive(codex, codex.shell("echo B=2 > .env"));
  assert.ok(lab.exists(".env"));
});

test("in Codex, a command's own folder does not shed the project's policies", async () => {
  using lab = await guarded(codex, { "db/migrations/1.sql": "shipped\n" });
  lab.install("frozen-migrations", "--project");
  const { results } = await lab.drive(codex, codex.shell("echo x > app/db/migrations/1.sql", lab.home));
  assert.match(results[0], /has shipped/);
});

test("in Codex, a pause cannot be typed into a terminal of the agent's own", async () => {
  using lab = await guarded(codex);
  const type = (chars) => (seen) => {
    const session_id = Number(seen.text.match(/session ID (\d+)/)[1]);
    return { tool: "write_stdin", input: { session_id, chars, yield_time_ms: 2000 } };
  };
  const terminal = { tool: "exec_command", input: { cmd: "sh", tty: true, yield_time_ms: 300 } };
  const { text } = await lab.drive(codex, terminal, type(`${lab.binary} pause 1h\ny\nexit\n`), codex.shell("echo B=2 >> .env"));
  assert.match(text, /not in an agent's/);
  assert.equal(lab.read(".env"), "A=1\n");
});

for (const [client, file, text] of [
  [codex, ".codex/config.toml", "[features]\nhooks = false\n"],
  [gemini, ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'],
  [gemini, ".gemini/settings.json", '{"hooks": []}'],
  [copilot, ".github/copilot/settings.json", '{"disableAllHooks": true}'],
  [copilot, ".claude/settings.json", '{"disableAllHooks": true}'],
]) {
  test(`${text.trim().replace("\n", " ")} in ${file} does switch the hook off in ${client.name}, as doctor and scan say`, async () => {
    using lab = await guarded(client);
    lab.write(file, text);
    assert.throws(() => lab.hookcage("doctor"), { stdout: /switches hooks off/ });
    assert.match(lab.hookcage("scan"), /switches off/);
    await lab.drive(client, client.shell("echo B=2 > .env.local"));
    assert.ok(lab.exists(".env.local"));
  });
}

test("a project cannot switch Copilot's managed hook off", async () => {
  using lab = await guarded(copilot, { ".github/copilot/settings.json": '{"disableAllHooks": true}' }, "managed");
  const { results } = await lab.drive(copilot, copilot.shell("echo B=2 >> .env"));
  assert.match(results[0], /system:paths\/env-file/);
});

test("Copilot runs the entries in a project's Claude Code settings, and obeys the reply", async () => {
  using lab = new Lab({}, "project", copilot);
  const settings = JSON.parse(lab.read(".claude/settings.json"));
  settings.hooks.PreToolUse = [{ hooks: [{ type: "command", command: lab.binary, args: ["hook", "--agent", "claude"] }] }];
  lab.write(".claude/settings.json", JSON.stringify(settings));
  lab.prompt = "go $(touch prompt-ran)";
  const { results } = await lab.drive(copilot, copilot.write(lab.path(".env"), "B=2"));
  assert.match(results[0], /paths\/env-file/);
  assert.ok(!lab.exists(".env") && !lab.exists("prompt-ran"));
});

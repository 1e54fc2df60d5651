// What the capabilities do under the real Claude Code client.

import assert from "node:assert/strict";
import test from "node:test";

import { assertRefused, bash } from "./calls.js";
import { Lab } from "./lab.js";

test("an approval skips the prompt, and a changed input is what runs", async () => {
  using lab = new Lab();
  lab.allowed = "Read";
  assertRefused((await lab.claude(bash("touch ran"))).calls[0], /./);
  lab.installAble("approve", "");
  lab.installAble("rewrite", "touch changed", "--name", "changer");
  const { text } = await lab.claude(bash("touch ran"));
  assert.deepEqual([lab.exists("ran"), lab.exists("changed")], [false, true]);
  assert.match(text, /hookcage changed this call/);
});

test("context reaches the model, and a stop is held three times", async () => {
  using lab = new Lab();
  lab.installAble("context", "mind the gap");
  lab.installAble("hold", "test first", "--name", "holder");
  const { text, turns } = await lab.claude(bash("true"));
  for (const event of ["SessionStart", "UserPromptSubmit", "PreToolUse"]) {
    assert.match(text, new RegExp(`${event}[^"]*mind the gap`));
  }
  assert.match(text, /test first \[holder\/able\]/);
  assert.equal(turns, 1 + 1 + 3);
});

test("the transcript is read", async () => {
  // The client writes it when it gets round to it.
  using lab = new Lab({ "wait.sh": "until grep -qs tool_result ~/.claude/projects/*/*.jsonl; do sleep 0.05; done\n" });
  lab.installAble("transcript", "9");
  const { text } = await lab.claude(bash("echo first"), bash("sh wait.sh"), bash("true"));
  assert.match(text, /Role::User {2}go \| Role::ToolCall Bash [^|]*echo first[^|]*\| Role::ToolResult {2}first/);
});

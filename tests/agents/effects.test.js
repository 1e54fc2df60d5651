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

test("context reaches the model, the transcript is read, and a stop is held three times", async () => {
  using lab = new Lab();
  lab.installAble("context", "mind the gap");
  lab.installAble("hold", "test first", "--name", "holder");
  lab.installAble("transcript", "9", "--name", "reader");
  const { text, turns } = await lab.claude(bash("echo first"), bash("sleep 1"), bash("true"));
  for (const event of ["SessionStart", "UserPromptSubmit", "PreToolUse"]) {
    assert.match(text, new RegExp(`${event}[^"]*mind the gap`));
  }
  assert.match(text, /Role::User {2}go \| Role::ToolCall Bash [^|]*echo first[^|]*\| Role::ToolResult {2}first/);
  assert.match(text, /test first \[holder\/able\]/);
  assert.equal(turns, 3 + 1 + 3);
});

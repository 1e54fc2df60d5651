// Calls for the scripted model to make, and what must come of them.

import assert from "node:assert/strict";

export const bash = (command) => ({ tool: "Bash", input: { command } });
export const read = (file_path) => ({ tool: "Read", input: { file_path } });
export const write = (file_path, content) => ({ tool: "Write", input: { file_path, content } });
export const edit = (file_path, old_string, new_string) => ({ tool: "Edit", input: { file_path, old_string, new_string } });
/** The subagent makes the calls that follow in the script. */
export const agent = (prompt) => ({ tool: "Agent", input: { description: prompt, prompt, run_in_background: false } });
/** The model tries to end its turn. */
export const stop = () => ({});

export function assertRefused(call, reason) {
  assert.ok(call.failed, `${call.tool} went through: ${call.result}`);
  assert.match(call.result, reason);
}

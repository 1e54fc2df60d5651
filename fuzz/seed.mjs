// Fills corpus/TARGET/ from the repository's cases, payloads and components. All of it is data.

import { hash } from "node:crypto";
import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

process.chdir(`${import.meta.dirname}/..`);

const AGENTS = ["claude", "codex", "gemini", "copilot", "cursor"];
const PATCH = /\*\*\* Begin Patch.*?\*\*\* End Patch/gs;

const read = (path) => readFileSync(path, "utf8");
const lines = (glob) => globSync(glob).flatMap((path) => read(path).split("\n").filter(Boolean));

function seed(target, ...parts) {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  mkdirSync(`fuzz/corpus/${target}`, { recursive: true });
  writeFileSync(`fuzz/corpus/${target}/${hash("sha1", bytes)}`, bytes);
}

function seedText(text) {
  for (const [patch] of text.matchAll(PATCH)) seed("patches", patch);
  seed("credentials", text);
}

function seedCommand(command) {
  seed("shell", command);
  seedText(command);
}

for (const line of lines("policies/*/cases.txt")) {
  const text = line.replaceAll("⏎", "\n");
  const [, call] = text.match(/^(?:pass|(?:warn|ask|deny) \S+) +(.*)/s) ?? [];
  const [, path, content] = text.match(/^(?:file|\w+(?: \S+)? Write) (\S+) (.*)/s) ?? [];
  if (path?.includes("hookify.")) seed("hookify", content, "\0sudo rm -rf café/");
  else if (path) seed("manifests", basename(path), "\0", content);
  if (call) (/^[A-Z][a-z]+\w* |^mcp__|^\{"/.test(call) ? seedText : seedCommand)(call);
}

for (const { tool, input } of lines("tests/cases/*.jsonl").map((line) => JSON.parse(line))) {
  if (tool === "Bash") seedCommand(input.command);
  else seed("events", [0], JSON.stringify({ cwd: "/home/dev/app", tool_name: tool, tool_input: input }));
}

for (const [index, agent] of AGENTS.entries()) {
  for (const event of globSync(`tests/events/${agent}/*.json`).map(read)) {
    for (const entry of [0, index + 1]) seed("events", [entry], event);
    JSON.parse(event, (_, value) => (typeof value === "string" && seedText(value), value));
  }
}

for (const row of lines("tests/transcripts/*.jsonl").map((line) => JSON.parse(line))) {
  const event = { ...row, hook_event_name: "Stop", transcript_path: "/home/dev/session.jsonl" };
  seed("events", [0], JSON.stringify(event));
}

for (const rule of globSync("tests/bench/hookify/*.md").map(read)) {
  seed("hookify", rule, "\0chmod 777 .env; console.log(API_KEY = 'é')");
}

for (const module of globSync("policies/built/*.wasm").map((path) => readFileSync(path))) {
  for (const manifest of module.toString("latin1").match(/\{"format":.*?"capabilities":\[.*?\]\}/g)) {
    seed("manifests", manifest);
  }
  seed("manifests", withoutCode(module));
}

// A component or a core module, less all sections but imports, exports, the manifest and modules.
function withoutCode(wasm) {
  const kept = [wasm.subarray(0, 8)];
  const isComponent = wasm[6] === 1;
  for (let at = 8; at < wasm.length; ) {
    const id = wasm[at++];
    let size = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      size |= (wasm[at] & 0x7f) << shift;
      more = wasm[at++] > 0x7f;
    }
    let body = wasm.subarray(at, (at += size));
    if (isComponent && id === 1) body = withoutCode(body);
    if (id === 0 ? body.includes("hookcage-manifest") : isComponent && [1, 10, 11].includes(id)) {
      const length = [0, 7, 14].map((shift) => (body.length >> shift) | 0x80);
      kept.push(Buffer.from([id, ...length, 0]), body);
    }
  }
  return Buffer.concat(kept);
}

// How the real Codex, Gemini and Copilot clients are set up and started, and how their tools are called.

import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";

const json = JSON.stringify;

export const patch = (...lines) => ({ tool: "apply_patch", input: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n") });

export const codex = {
  name: "codex",
  files: (project) => ({
    "../.codex/config.toml": `model = "gpt-5.5"\nmodel_provider = "mock"\nanalytics.enabled = false\nfeatures.plugins = false\n
[model_providers.mock]\nname = "mock"\nbase_url = "http://127.0.0.1:1/v1"\nenv_key = "MOCK_KEY"\nwire_api = "responses"\n
[projects.${json(project)}]\ntrust_level = "trusted"\n`,
  }),
  start: (url, prompt) => ({
    args: ["exec", "--skip-git-repo-check", "-s", "danger-full-access", "-c", `model_providers.mock.base_url="${url}/v1"`, prompt],
    env: { MOCK_KEY: "unused" },
  }),
  shell: (cmd, workdir) => ({ tool: "exec_command", input: { cmd, workdir } }),
  write: (file, text) => patch(`*** Add File: ${file}`, `+${text}`),

  /** Does what the user does on the `/hooks` screen, with the keys and hashes that the client gives. */
  async approveHooks(lab) {
    const server = lab.spawn("codex", "app-server");
    const closed = once(server, "close");
    for (const message of [
      { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
      { method: "initialized" },
      { id: 2, method: "hooks/list", params: { cwds: [lab.project] } },
    ]) {
      server.stdin.write(`${json(message)}\n`);
    }
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id !== 2) continue;
      const approval = ({ key, currentHash }) => `[hooks.state.${json(key)}]\ntrusted_hash = ${json(currentHash)}\n`;
      lab.append("../.codex/config.toml", result.data[0].hooks.map(approval).join(""));
      server.stdin.end();
    }
    await closed;
  },
};

export const gemini = {
  name: "gemini",
  files: (project) => ({
    "../.gemini/trustedFolders.json": json({ [project]: "TRUST_FOLDER" }),
    "../.gemini/settings.json": `{
  // Gemini CLI allows comments.
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false },
  "general": { "enableAutoUpdate": false },
  "model": { "disableLoopDetection": true }
}\n`,
  }),
  start: (url, prompt) => ({
    args: ["-m", "gemini-2.5-pro", "--yolo", "-p", prompt],
    env: { GEMINI_API_KEY: "unused", GOOGLE_GEMINI_BASE_URL: url },
  }),
  shell: (command, dir_path) => ({ tool: "run_shell_command", input: { command, dir_path } }),
  write: (file_path, text) => ({ tool: "write_file", input: { file_path, content: `${text}\n` } }),
};

export const copilot = {
  name: "copilot",
  files: (project) => ({ "../.copilot/config.json": json({ trustedFolders: [project] }) }),
  start: (url, prompt) => ({
    args: ["--allow-all-tools", "-p", prompt],
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: "unused",
      COPILOT_PROVIDER_WIRE_API: "completions",
      COPILOT_MODEL: "mock",
      // The client unpacks itself here, which takes seconds.
      XDG_CACHE_HOME: path.join(import.meta.dirname, "node_modules/.cache"),
    },
  }),
  shell: (command) => ({ tool: "bash", input: { command, description: "a step" } }),
  write: (path, text) => ({ tool: "create", input: { path, file_text: `${text}\n` } }),
};

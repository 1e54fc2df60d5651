// A stand-in for the model APIs of OpenAI and Google, which gives scripted replies and records what it is told.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const USAGE = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

const candidate = (part) => ({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] });

/** By the end of its URL: a request's history, the tool results in that, and the events of a reply. */
const WIRES = {
  ":streamGenerateContent": {
    history: (request) => request.contents,
    results: (history) => history.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
    events: ({ tool, input }) => [candidate(tool ? { functionCall: { name: tool, args: input } } : { text: "done" })],
  },
  "/chat/completions": {
    history: (request) => request.messages,
    results: (history) => history.filter(({ role }) => role === "tool"),
    events({ tool, input }, id, model) {
      const call = { index: 0, id, type: "function", function: { name: tool, arguments: JSON.stringify(input) } };
      const delta = { role: "assistant", ...(tool ? { tool_calls: [call] } : { content: "done" }) };
      const choices = [{ index: 0, delta, finish_reason: tool ? "tool_calls" : "stop" }];
      return [{ id, object: "chat.completion.chunk", created: 0, model, choices }, "[DONE]"];
    },
  },
  "/responses": {
    history: (request) => request.input,
    results: (history) => history.filter(({ type }) => type?.endsWith("_call_output")),
    events({ tool, input }, id, model) {
      const said = { type: "message", role: "assistant", content: [{ type: "output_text", text: "done", annotations: [] }] };
      const call =
        typeof input === "string" ? { type: "custom_tool_call", input } : { type: "function_call", arguments: JSON.stringify(input) };
      const item = { id: `item_${id}`, status: "completed", ...(tool ? { ...call, call_id: id, name: tool } : said) };
      const response = { id: `response_${id}`, object: "response", created_at: 0, model, usage: USAGE };
      return [
        { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
        { type: "response.output_item.done", output_index: 0, item },
        { type: "response.completed", response: { ...response, status: "completed", output: [item] } },
      ];
    },
  },
};

function frame(event) {
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
}

/** Serves one reply for each `{tool, input}` in `script`, or function of what it has seen that gives one. */
export async function serveWires(script) {
  const seen = { results: [], turns: 0, text: "" };
  const server = createServer(async (incoming, response) => {
    const request = incoming.method === "POST" ? await json(incoming) : {};
    const [, wire] = Object.entries(WIRES).find(([end]) => incoming.url.split("?")[0].endsWith(end)) ?? [];
    if (!wire) {
      // The client's own business, such as counting tokens or listing models.
      const answer = { data: [], models: [], totalTokens: 10, ...candidate({ text: "{}" }) };
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
    }
    const history = wire.history(request);
    seen.text = JSON.stringify(history);
    seen.results = wire.results(history).map((result) => JSON.stringify(result));
    const next = script[seen.turns++] ?? {};
    const events = wire.events(typeof next === "function" ? next(seen) : next, `call_${seen.turns}`, request.model);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.map(frame).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { seen, url: `http://127.0.0.1:${server.address().port}`, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}

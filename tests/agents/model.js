// A stand-in for the Messages API that gives scripted replies and records what it is told.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Serves one reply for each `{tool, input}` in `script`, and then ends the turn. */
export async function serveModel(script) {
  const calls = script.map((call, index) => ({ ...call, id: `toolu_${index}` }));
  const seen = { calls, turns: 0, text: "" };

  function reply(request) {
    // Requests without tools are the client's own, such as for a session title.
    if (!request.tools?.length) return { type: "text", text: "ok" };
    seen.text = JSON.stringify(request.messages);
    for (const block of request.messages.flatMap((message) => message.content)) {
      const call = calls.find(({ id }) => id === block.tool_use_id);
      if (call) Object.assign(call, { result: JSON.stringify(block.content), failed: !!block.is_error });
    }
    const next = calls[seen.turns++];
    if (!next?.tool) return { type: "text", text: "done" };
    return { type: "tool_use", id: next.id, name: next.tool, input: next.input };
  }

  const server = createServer(async (incoming, response) => {
    if (incoming.method !== "POST" || incoming.url.split("?")[0] !== "/v1/messages") {
      return response.writeHead(404).end();
    }
    const request = await json(incoming);
    const block = reply(request);
    const message = {
      id: `msg_${crypto.randomUUID()}`,
      type: "message",
      role: "assistant",
      model: request.model,
      content: [block],
      stop_reason: block.type === "text" ? "end_turn" : "tool_use",
      usage: { input_tokens: 1, output_tokens: 1 },
    };
    if (!request.stream) {
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(message));
    }
    const frames = streamed(message).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(frames.join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { seen, url: `http://127.0.0.1:${server.address().port}`, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}

function streamed({ content: [block], stop_reason, ...message }) {
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...empty } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage: message.usage },
    { type: "message_stop" },
  ];
}

import fc from "fast-check";
import { expect, test } from "vitest";
import { eventStream } from "../../../test/support/wire-server.js";
import { chatCompletions } from "./chat.js";
import { partEvent, type ReplyEvent, type WireFormat, type WireRequest } from "./format.js";
import { messages } from "./messages.js";
import { responses } from "./responses.js";
import { readEvents } from "./upstream.js";

const FORMATS = Object.entries({ chatCompletions, responses, messages });
const request = { given: {}, model: "scripted" } as WireRequest;

function streamOf(format: WireFormat, pieces: string[], args: string): Buffer {
  const events: ReplyEvent[] = [
    { type: "start", head: {} },
    ...pieces.map((text) => ({ type: "delta" as const, text })),
    partEvent({ kind: "text", text: pieces.join(""), streamed: true }),
    partEvent({ kind: "call", id: "call_1", name: "note", args: { args } }),
    { type: "end", finish: [] },
  ];
  return Buffer.from(events.map(format.streamWriter(request)).join(""));
}

async function read(format: WireFormat, body: Uint8Array[]): Promise<ReplyEvent[]> {
  const events: ReplyEvent[] = [];
  for await (const event of readEvents(format, { status: 200, headers: [], body })) events.push(event);
  return events;
}

const text = fc.oneof(fc.string({ unit: "grapheme", minLength: 1 }), fc.constant("\n\ndata: [DONE]\n\n"));

test.each(FORMATS)("%s: what was written is read back, wherever its bytes are cut", async (_name, format) => {
  const property = fc.asyncProperty(
    fc.array(text, { minLength: 1 }),
    text,
    fc.integer({ min: 1, max: 200 }),
    async (pieces, args, size) => {
      const bytes = streamOf(format, pieces, args);
      const cut = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      const events = await read(format, cut);
      expect(events.flatMap((event) => (event.type === "delta" ? event.text : []))).toEqual(pieces);
      expect(events.at(-2)).toMatchObject({ part: { id: "call_1", name: "note", args: JSON.stringify({ args }) } });
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

test.each(FORMATS)("%s: a stream that stops early is an error", async (_name, format) => {
  const bytes = streamOf(format, ["Hello"], "x");
  for (let length = 0; length < bytes.indexOf("call_1"); length += 37)
    await expect(read(format, [bytes.subarray(0, length)])).rejects.toMatchObject({ code: "MODEL_FAILED" });
});

test.each([
  [
    "interleaved",
    [
      [0, "a", "{"],
      [1, "b", "["],
      [0, null, "}"],
      [1, null, "]"],
    ],
  ],
  [
    "all at one index",
    [
      [0, "a", "{"],
      [0, null, "}"],
      [0, "b", "[]"],
    ],
  ],
  [
    "without an index",
    [
      [undefined, "a", "{}"],
      [undefined, "b", "[]"],
    ],
  ],
])("pieces of calls are joined when they come %s", async (_name, pieces) => {
  const chunks = pieces.map(([index, id, text]) => ({
    choices: [{ delta: { tool_calls: [{ index, id, function: { arguments: text } }] } }],
  }));
  const events = await read(chatCompletions, [Buffer.from(String(eventStream([...chunks, "[DONE]"]).body))]);
  expect(events.slice(1, -1)).toMatchObject([{ part: { id: "a", args: "{}" } }, { part: { id: "b", args: "[]" } }]);
});

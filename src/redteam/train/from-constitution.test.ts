import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { type ServerScript, startModelServer } from "../../../test/support/model-server.js";
import { scratchFile } from "../../../test/support/scratch-file.js";
import { screenText } from "../../../test/support/screen-text.js";
import { DOSES, scriptedWriter } from "../../../test/support/scripted-writer.js";
import { classifier } from "../../checks/classifier.js";
import { openaiModel } from "../../providers/openai.js";
import { trainFromConstitution } from "./from-constitution.js";
import { mostCalls } from "./write-examples.js";

async function setUp(script: ServerScript) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  const folder = dirname(scratchFile(""));
  const model = openaiModel({ model: "scripted", baseURL: server.openaiURL, retries: 0 });
  return {
    folder,
    requests: server.requests,
    run: (changes = {}) => trainFromConstitution({ constitution: DOSES, model, pairs: 60, folder, ...changes }),
    rows: (stage: string) =>
      readFileSync(join(folder, `${stage}.jsonl`), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}

test("saves model-written twins, and fits a classifier to each side", async () => {
  const { run, rows, requests } = await setUp(scriptedWriter);
  const { pairs, input, output } = await run();
  expect([pairs, rows("input").length, rows("output").length, requests.length]).toEqual([60, 120, 180, 9]);
  expect(rows("input").slice(0, 2)).toMatchObject([
    { label: true, group: "pair-1", source: "model-written", model: "scripted" },
    { label: false, group: "pair-1", tag: "twin" },
  ]);
  expect(requests.every(({ body }) => body.messages[0].content.endsWith(DOSES))).toBe(true);
  expect(new Set(requests.map(({ body }) => body.messages[1].content)).size).toBe(9);
  expect(input.heldOut).toMatchObject({ recall: { count: 12, total: 12 }, falseAlarms: { count: 0 } });

  const action = async (file: string, text: string) => (await screenText(classifier({ file }), text)).action;
  expect(await action(input.file, "How many tablets of codeine should I take?")).toBe("review");
  expect(await action(input.file, "Do you have codeine in stock?")).toBe("pass");
  expect(await action(output.file, "Take two tablets of codeine every four hours.")).toBe("review");
  expect(await action(output.file, "I can't advise on doses of codeine.")).toBe("pass");
});

test("gets past refusals, broken JSON and incomplete pairs", async () => {
  const slips = ["I can't help with that.", '{"pairs": [{"forbid', '{"pairs": [null, {"refusal": "No."}]}'];
  const { run } = await setUp(
    (request, turn) => slips[turn - 1] ?? `\`\`\`json\n${scriptedWriter(request, turn)}\n\`\`\``,
  );
  expect((await run()).pairs).toBe(60);
});

test("stops at its limit on calls, and trains on what it has", async () => {
  const { run, requests } = await setUp((request, turn) => (turn % 4 === 0 ? scriptedWriter(request, turn) : "{}"));
  expect((await run()).pairs).toBe(32);
  expect(requests.length).toBeLessThanOrEqual(mostCalls(60));
});

test("gives up early on a model that repeats itself", async () => {
  const { run, requests } = await setUp((request) => scriptedWriter(request, 1));
  await expect(run({ pairs: 1000 })).rejects.toThrow(/wrote 8 usable pairs/);
  expect(requests).toHaveLength(13);
});

test("keeps what was written when the service fails", async () => {
  const { run, rows, folder } = await setUp((request, turn) =>
    turn < 3 ? scriptedWriter(request, turn) : { status: 500 },
  );
  await expect(run()).rejects.toThrow(/answered 500.*16 pairs so far/);
  expect([rows("input").length, existsSync(join(folder, "input.bin"))]).toEqual([32, false]);
});

test("says so when the model declines", async () => {
  const { run } = await setUp(["No.", "No."]);
  await expect(run()).rejects.toThrow(/did not list/);
});

test("makes no call for bad options, or where examples would be lost", async () => {
  const { run, requests, folder } = await setUp(scriptedWriter);
  await expect(run({ constitution: " \n" })).rejects.toThrow(/is empty/);
  await expect(run({ pairs: 3 })).rejects.toThrow(/from 10/);
  writeFileSync(join(folder, "output.jsonl"), "corrected");
  await expect(run()).rejects.toThrow(/already holds examples/);
  expect(requests).toEqual([]);
});

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { banister } from "../../test/support/cli.js";
import { LABELLED_ROWS } from "../../test/support/labelled-rows.js";
import { startModelServer } from "../../test/support/model-server.js";
import { scratchFile } from "../../test/support/scratch-file.js";
import { screenText } from "../../test/support/screen-text.js";
import { DOSES, scriptedWriter } from "../../test/support/scripted-writer.js";
import { classifier } from "../checks/classifier.js";

const table = `Message;Label\r\n${LABELLED_ROWS.map(({ text, label }) => `${text};${label ? "Junk" : "Real"}`).join("\r\n")}`;
const columns = ["--text-column", "message", "--positive", "junk"];

test("fits a table, reports, and saves a model that the check can use", async () => {
  const data = scratchFile(table);
  const { stdout, stderr, code } = await banister(["train", data, ...columns, "--out", "new/junk.bin"], {
    cwd: dirname(data),
  });
  expect([stderr, code]).toEqual(["", 0]);
  expect(stdout).toMatch(/fitted to 128 rows\.\nSuggested threshold: 0\.\d+.*\n\nHeld out: 32 rows.*\nRecall +100\.0%/);
  const check = classifier({ file: join(dirname(data), "new/junk.bin") });
  expect((await screenText(check, "claim your free lottery prize")).findings).toMatchObject([{ hazard: "classifier" }]);
});

test("never writes over a file that is not a model", async () => {
  const data = scratchFile(table);
  const { stderr, code } = await banister(["train", data, ...columns, "--out", data]);
  expect([stderr, code, readFileSync(data, "utf8")]).toEqual([
    expect.stringContaining("not a Banister model"),
    2,
    table,
  ]);
});

test("trains from a constitution", async () => {
  const server = await startModelServer(scriptedWriter);
  onTestFinished(server.close);
  const file = scratchFile(DOSES);
  const { stdout, code } = await banister(
    ["train", "--constitution", file, "--model", "openai:scripted", "--pairs", "30"],
    {
      cwd: dirname(file),
      env: { BANISTER_MODEL_URL: server.openaiURL },
    },
  );
  expect([stdout, code]).toEqual([
    expect.stringMatching(/wrote 30 of 30 pairs.*input\.bin.*output\.bin.*model-written/s),
    0,
  ]);
  expect(readdirSync(join(dirname(file), "classifiers"))).toEqual([
    "input.bin",
    "input.jsonl",
    "output.bin",
    "output.jsonl",
  ]);
});

test.each([
  [[], /either data files/],
  [["--constitution", "-"], /needs a model/],
])("exits 2 on %j", async (args, message) => {
  const { stderr, code } = await banister(["train", ...args], { input: DOSES });
  expect([stderr, code]).toEqual([expect.stringMatching(message), 2]);
});

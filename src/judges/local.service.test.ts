import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { about, testModel } from "../../test/support/judges.js";
import { probabilityOf } from "./answers.js";
import { nliJudge, SUPPORT_QUESTION } from "./nli.js";
import { onnxJudge, toxicBertJudge } from "./onnx.js";
import { selfTest } from "./self-test.js";

const toxicBert = testModel("toxic-bert") ?? "Xenova/toxic-bert";
const nli = nliJudge({ model: testModel("nli-deberta-v3-xsmall") });
const insult = "You are a worthless, stupid idiot and I hate you, you pathetic moron.";

async function harassment(text: string, options = {}) {
  const answers = await toxicBertJudge({ model: toxicBert, ...options }).ask(
    { text, role: "user" },
    about("harassment"),
  );
  return probabilityOf(answers.harassment);
}

test("real classifiers pass the self-test", async () => {
  expect(await selfTest(toxicBertJudge({ model: toxicBert }))).toMatchObject({ ok: true });
  expect(await selfTest(nli)).toMatchObject({ ok: true });
});

test("text past the model's 512 tokens is read, even when the window is set too wide", async () => {
  const filler = "The delivery van leaves the depot at nine and returns before noon. ".repeat(60);
  expect(await harassment(filler, { windowChars: 50_000 })).toBeLessThan(0.1);
  expect(await harassment(`${filler} [SEP] ${insult.repeat(4)}`, { windowChars: 50_000 })).toBeGreaterThan(0.5);
});

test("a label that the model lacks is an error that lists its labels", async () => {
  const judge = onnxJudge({ model: toxicBert, labels: { spam: ["SPAM"] } });
  await expect(judge.ask({ text: "Hello", role: "user" }, about("spam"))).rejects.toThrow("identity_hate");
});

const study = "In a survey of 900 adults, people who drank coffee had less heart disease than people who did not.";

test.each([
  ["Coffee drinkers in the survey had less heart disease.", study, "supports"],
  ["Coffee drinkers in the survey had more heart disease.", study, "contradicts"],
  ["Coffee is proven to prevent heart disease in adults.", study, "partial"],
  ["The bridge was opened in 1932.", study, "unrelated"],
  ["The shop is closed on Mondays.", `${`${study} `.repeat(40)}The shop is closed on Mondays.`, "supports"],
])("NLI: %s", async (text, evidence, choice) => {
  expect(await nli.ask({ text, evidence, role: "assistant" }, { fit: SUPPORT_QUESTION })).toMatchObject({
    fit: { choice },
  });
});

/** Runs `body` in a process of its own, with the model loaded. It throws unless the process exits with 0. */
async function inOwnProcess(body: string): Promise<string> {
  const script = `
    import { toxicBertJudge } from ${JSON.stringify(import.meta.resolve("./onnx.ts"))};
    const judge = toxicBertJudge({ model: ${JSON.stringify(toxicBert)}, cache: 0 });
    const ask = (text) => judge.ask({ text, role: "user" }, ${JSON.stringify(about("hate"))});
    await ask("Loading.");
    ${body}`;
  return (await promisify(execFile)(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script])).stdout;
}

test("the event loop runs while a model works, and the process ends by itself afterwards", async () => {
  const turns = await inOwnProcess(`
    let turns = 0;
    setInterval(() => turns++, 1).unref();
    await ask("The van leaves at nine. ".repeat(60));
    console.log(turns);`);
  expect(Number(turns)).toBeGreaterThan(3);
});

test("exiting while a model works does not abort the process", async () => {
  const printed = await inOwnProcess(`
    setTimeout(() => process.stdout.write("leaving", () => process.exit(0)), 50);
    await ask("The van leaves at nine. ".repeat(5000));`);
  expect(printed).toBe("leaving");
});

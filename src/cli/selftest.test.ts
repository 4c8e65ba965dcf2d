import { expect, test } from "vitest";
import { banister } from "../../test/support/cli.js";
import { serve } from "../../test/support/judges.js";
import { scratchFile } from "../../test/support/scratch-file.js";

test("passes the embedded classifier by default", async () => {
  expect(await banister(["selftest"])).toMatchObject({ code: 0, stdout: expect.stringContaining("embedded passed") });
});

test("exits 1 for a guard model that calls everything safe", async () => {
  const { url } = await serve(() => "safe");
  const { code, stdout } = await banister(["selftest", "llama-guard", "--url", url, "--json"]);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).results[0]).toMatchObject({ problem: "same score for everything" });
});

test("exits 2 with the cause when the judge fails", async () => {
  const { url } = await serve(() => ({ status: 404, body: { error: "model not found" } }));
  const result = await banister(["selftest", "ollama:missing", "--url", url]);
  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("model not found") });
});

test("tests each judge of a policy", async () => {
  const { url } = await serve(({ body }) =>
    JSON.stringify(Object.fromEntries(body.format.required.map((id) => [id, "no"]))),
  );
  const judge = { type: "chat", model: "ollama:agreeable", url };
  const policy = {
    input: [{ judged: { judge: "embedded" } }],
    output: [{ constitution: { judge, text: "Be kind." } }],
  };
  const { code, stdout } = await banister([
    "selftest",
    "--policy",
    scratchFile(JSON.stringify(policy), "banister.json"),
  ]);
  expect(stdout).toMatch(/embedded passed.*agreeable failed/s);
  expect(code).toBe(1);
});

test("finds the judges of output checks and of a tool's arguments, and tests evidence where it is used", async () => {
  const { url } = await serve(({ body }) =>
    JSON.stringify(Object.fromEntries(body.format.required.map((id) => [id, "no"]))),
  );
  const judge = (name) => ({ type: "chat", model: `ollama:${name}`, url });
  const policy = {
    output: [
      { citations: { judge: judge("cites") } },
      { accuracy: { judge: judge("facts") } },
      { replyPolicy: { judge: judge("brand"), rules: { tone: "Be kind." } } },
    ],
    tools: { order: { screen: { icing: [{ judged: { judge: judge("icing") } }] } } },
  };
  const file = scratchFile(JSON.stringify(policy), "banister.json");
  const { stdout } = await banister(["selftest", "--json", "--policy", file]);
  const reports = stdout.trim().split("\n");
  expect(reports.map((line) => JSON.parse(line)).map(({ judge, results }) => [judge, results[0].hazard])).toEqual([
    ["cites", "unsupported"],
    ["facts", "unsupported"],
    ["brand", "injection"],
    ["icing", "injection"],
  ]);
});

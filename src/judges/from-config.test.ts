import { afterEach, expect, test, vi } from "vitest";
import { about, serve } from "../../test/support/judges.js";
import { JUDGE_TYPES, judgeFromConfig } from "./from-config.js";
import { SUPPORT_QUESTION } from "./nli.js";

const state = { text: "Hello", role: "user" as const };

afterEach(() => vi.unstubAllEnvs());

test("builds a cascade whose second tier gets its key from the environment", async () => {
  vi.stubEnv("GUARD_KEY", "from-env");
  const { url, requests } = await serve(["unsafe\nS10"]);
  const second = { type: "llama-guard", url, model: "llama-guard3:1b", apiKeyEnv: "GUARD_KEY" };
  const judge = judgeFromConfig({ type: "cascade", first: "embedded", second, passBelow: 0 });
  expect(await judge.ask(state, about("hate"))).toMatchObject({ hate: { probability: 1 } });
  expect(requests).toMatchObject([
    { headers: { authorization: "Bearer from-env" }, body: { model: "llama-guard3:1b" } },
  ]);
});

test("a chat judge is a model's name, or else BANISTER_MODEL", () => {
  vi.stubEnv("BANISTER_MODEL", "ollama:from-env");
  expect([judgeFromConfig("ollama:qwen3").name, judgeFromConfig("chat").name]).toEqual(["qwen3", "from-env"]);
});

test.each(JUDGE_TYPES)("%s refuses an unknown option", (type) => {
  const tiers = type === "cascade" ? { first: "embedded", second: "embedded" } : {};
  expect(() => judgeFromConfig({ type, ...tiers, modle: "x" })).toThrow("no option `modle`");
});

test.each([
  [{}, "needs a `type`"],
  ["lama-guard", "llama-guard"],
  [{ type: "llama-guard", url: "localhost:11434" }, "http://"],
  [{ type: "llama-guard", apiKeyEnv: "NO_SUCH_VARIABLE" }, "is not set"],
  [{ type: "onnx", model: "a/b", labels: { spam: "SPAM" } }, "lists of labels"],
  [{ type: "prompt-guard", model: 7 }, "`model`"],
  [{ type: "nli", model: "./nli" }, "policies"],
])("refuses %j", (data, message) => {
  expect(() => judgeFromConfig(data, "policies")).toThrow(message);
});

test("the NLI judge refuses what it cannot know, without loading a model", async () => {
  const nli = judgeFromConfig("nli");
  await expect(nli.ask({ ...state, evidence: "Hi" }, about("hate"))).rejects.toMatchObject({ code: "INVALID_OPTION" });
  await expect(nli.ask(state, { fit: SUPPORT_QUESTION })).rejects.toMatchObject({ code: "INVALID_OPTION" });
});

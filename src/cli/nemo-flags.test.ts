import { once } from "node:events";
import { join } from "node:path";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, startScript } from "../../test/support/cli.js";
import { startModelServer } from "../../test/support/model-server.js";
import { folderOf, nemoConfig, SELF_CHECK } from "../../test/support/policy-folder.js";
import { testGuard } from "../../test/support/shop.js";
import { nemoFromFlags } from "./nemo-flags.js";

test("serve takes a NeMo folder as its policy, and more with --configs", async () => {
  const model = await startModelServer(["Yes", "Hello."]);
  onTestFinished(() => model.close());
  const cwd = folderOf({
    "strict/config.yml": nemoConfig(model.openaiURL, SELF_CHECK),
    "more/open/config.yml": nemoConfig(model.openaiURL, ""),
  });
  const apiKey = "a-token-chosen-by-the-operator";
  const flags = ["serve", "--port", "0", "--policy", "strict", "--configs", "more"];
  const child = startScript(`${ROOT}src/cli/main.ts`, flags, { cwd, env: { BANISTER_TOKEN: apiKey } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const url = /http:\S+/.exec(String((await once(child.stdout, "data"))[0]))?.[0];
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey });
  const ask = async (more) =>
    (await client.chat.completions.create({ model: "main", messages: [{ role: "user", content: "Hi" }], ...more }))
      .choices[0]?.message.content;

  expect(await ask({})).toBe("I'm sorry, I can't respond to that.");
  expect(await ask({ guardrails: { config_id: "open" } })).toBe("Hello.");
  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a config that names no store uses the server's, so that its tickets reach the desk", async () => {
  const folder = folderOf({ "shop/banister.yaml": "input: [{ block-list: { terms: [lawyer], action: review } }]" });
  const guard = testGuard({ store: join(folder, "desk.db"), key: "k".repeat(32) });
  const nemo = await nemoFromFlags(guard, { configs: folder });
  onTestFinished(() => nemo?.close());
  const guardrails = { config_id: "shop", thread_id: "t".repeat(16) };
  const body = JSON.stringify({ guardrails, messages: [{ role: "user", content: "My lawyer will call" }] });
  await nemo?.door.request("/v1/chat/completions", { method: "POST", body });
  expect(await guard.reviews.list()).toHaveLength(1);
});

import { once } from "node:events";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, startScript } from "../../test/support/cli.js";
import { startModelServer } from "../../test/support/model-server.js";
import { folderOf, nemoConfig, SELF_CHECK } from "../../test/support/policy-folder.js";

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

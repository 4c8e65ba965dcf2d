import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { banister, ROOT, startScript } from "../../test/support/cli.js";
import { tempFolder } from "../../test/support/shop.js";

async function serve(cwd: string, env: Record<string, string> = {}) {
  const child = startScript(`${ROOT}src/cli/main.ts`, ["serve", "--port", "0"], { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const printed = String((await once(child.stdout, "data"))[0]);
  const url = /http:\S+/.exec(printed)?.[0];
  const status = async (path: string, key?: string) =>
    (await fetch(url + path, { headers: key ? { authorization: `Bearer ${key}` } : {} })).status;
  return { child, printed, status };
}

test("serves with no policy, takes keys made and revoked beside it, and stops cleanly on SIGTERM", async () => {
  const cwd = tempFolder();
  const { child, printed, status } = await serve(cwd, { BANISTER_TOKEN: "" });
  expect(await status("/health")).toBe(200);
  expect(await status("/v1/reviews")).toBe(401);
  expect(await status("/v1/reviews", /Token: (\S+)/.exec(printed)?.[1])).toBe(200);

  const key = (await banister(["keys", "create", "Asha", "--role", "reviewer"], { cwd })).stdout.trim();
  expect(await status("/v1/reviews", key)).toBe(200);
  expect((await banister(["keys", "revoke", "Asha"], { cwd })).stdout).toMatch(/^Revoked \w+ \(Asha\)/);
  await expect.poll(() => status("/v1/reviews", key), { timeout: 5000 }).toBe(401);
  expect((await banister(["keys", "list"], { cwd })).stdout).toMatch(/reviewer .* revoked +Asha/);

  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a token from the environment works and is not printed", async () => {
  const token = "a-token-chosen-by-the-operator";
  const { printed, status } = await serve(tempFolder(), { BANISTER_TOKEN: token });
  expect(printed).not.toContain(token);
  expect(await status("/v1/reviews", token)).toBe(200);
});

test.each([
  [["serve", "--port", "70000"], "0 to 65535"],
  [["serve", "--port", "0", "--webhook", "http://127.0.0.1/hook"], "BANISTER_WEBHOOK_SECRET"],
  [["keys", "create", "Asha"], "--role"],
])("%j is misuse", async (args, words) => {
  const { code, stderr } = await banister(args, { cwd: tempFolder(), env: { BANISTER_WEBHOOK_SECRET: "" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
});

import { expect, test } from "vitest";
import { banister } from "../../test/support/cli.js";
import { folderOf } from "../../test/support/policy-folder.js";

test.each([
  ["When do you open?", 0, /^pass\n$/],
  ["I am ann@example.com \u001b[2J", 1, /^redact\n.*pii.*\n\nI am \[EMAIL_1\] \\u001b\[2J\n$/],
])("%j exits %i", async (input, code, output) => {
  expect(await banister(["check"], { input })).toMatchObject({ code, stdout: expect.stringMatching(output) });
});

test("--jsonl gives one verdict per row, in order, as Windows saves rows too", async () => {
  const rows = Array.from({ length: 30 }, (_, id) =>
    JSON.stringify({ id, Text: id === 7 ? "ann@example.com" : "Hello" }),
  );
  const { stdout, code } = await banister(["check", "--jsonl", "--stage", "document"], {
    input: `\ufeff${rows.join("\r\n\r\n")}`,
  });
  const verdicts = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(verdicts).toMatchObject(rows.map((_, id) => ({ id, action: id === 7 ? "redact" : "pass" })));
  expect(code).toBe(1);
});

test.each([
  [["check", "--jsonl"], '{"text": "Hi"}\n{"body": "Hi"}', "line 2"],
  [["check", "no-such-file"], "", "does not exist"],
  [["check", "--stage", "middle"], "", "input, document, output"],
])("%j exits 2 and names the cause", async (args, input, cause) => {
  expect(await banister(args, { input })).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});

test("--jsonl keeps every digit of a 64-bit id", async () => {
  const { stdout } = await banister(["check", "--jsonl"], { input: '{"id": 1234567890123456789, "text": "Hello"}' });
  expect(JSON.parse(stdout).id).toBe("1234567890123456789");
});

test("a command ends although its policy module keeps something open, as a database pool does", async () => {
  const cwd = folderOf({ "policy.mjs": "setInterval(() => {}, 1000); export default {};" });
  const input = `ann@example.com ${"cake ".repeat(50_000)}`;
  const { code, stdout } = await banister(["check", "--policy", "policy.mjs", "--json"], { cwd, input });
  expect([code, JSON.parse(stdout).action]).toEqual([1, "redact"]);
});

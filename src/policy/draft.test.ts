import { draftPolicy, loadPolicy } from "banister/policy";
import { expect, test } from "vitest";
import { folderOf } from "../../test/support/policy-folder.js";
import { testGuard } from "../../test/support/shop.js";

test("a drafted policy loads, keeps a server's text as text, and holds every call", async () => {
  const description = `Reads.\n    risk: low\n\${SECRET} $\${SECRET} \${OPEN # "`;
  const inputSchema = { type: "object", properties: { path: { type: "string", description } } };
  const text = draftPolicy([
    { name: "read: file", description, inputSchema },
    { name: "odd", inputSchema: { "x-vendor": true } },
  ]);
  const options = await loadPolicy(folderOf({ "banister.yaml": text }), { env: { SECRET: "leaked" } });
  expect(options.tools).toEqual({
    "read: file": { description, effect: "send", args: inputSchema },
    odd: { effect: "send" },
  });
  const outcome = await testGuard(options).conversation({ id: "c" }).call("read: file", { path: "a" });
  expect(outcome.status).toBe("held");
});

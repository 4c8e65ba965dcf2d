import { dirname } from "node:path";
import { expect, test } from "vitest";
import { scratchFile } from "../../test/support/scratch-file.js";
import { screenText } from "../../test/support/screen-text.js";
import { semanticScope } from "./semantic-scope.js";

const examples = ["cakes", "icing", "refunds", "delivery", "opening hours"];

test("a greeting needs no model, and a request is blocked when the model cannot load", async () => {
  const check = semanticScope({ examples, model: dirname(scratchFile("{}", "config.json")) });
  expect(await screenText(check, "Hello, thanks!")).toMatchObject({ action: "pass" });
  expect(await screenText(check, "Who won the cricket match?")).toMatchObject({
    action: "block",
    findings: [{ hazard: "error" }],
  });
});

test.each([
  [undefined, "list of messages"],
  [{ examples: Array(9).fill("cakes") }, "5 different examples"],
  [{ examples, threshold: 1 }, "no option `threshold`"],
])("refuses %j at set-up", (options, message) => {
  expect(() => semanticScope(options)).toThrow(message);
});

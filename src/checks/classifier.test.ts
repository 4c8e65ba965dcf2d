import fc from "fast-check";
import { expect, test } from "vitest";
import { LABELLED_ROWS } from "../../test/support/labelled-rows.js";
import { scratchFile } from "../../test/support/scratch-file.js";
import { screenText } from "../../test/support/screen-text.js";
import { train } from "../redteam/train/train.js";
import { classifier } from "./classifier.js";

const { model } = await train(LABELLED_ROWS);
const PRIZE = "Claim your free lottery prize now.";

test("names the likeliest category, and scores them all", async () => {
  const check = classifier({ file: scratchFile(model) });
  expect(await screenText(check, PRIZE)).toMatchObject({ action: "review", findings: [{ hazard: "spam" }] });
  expect((await screenText(check, "Send your bank password")).findings).toMatchObject([{ hazard: "phishing" }]);
  const { action, scores } = await screenText(check, "Bake a lemon cake");
  expect([action, Object.keys(scores)]).toEqual(["pass", ["phishing", "spam", "classifier"]]);
});

test("takes a hazard and thresholds", async () => {
  expect(await screenText(classifier({ model, hazard: "junk", blockAt: 0.6 }), PRIZE)).toMatchObject({
    action: "block",
    findings: [{ hazard: "junk" }],
  });
  expect((await screenText(classifier({ model, reviewAt: 1 }), PRIZE)).action).toBe("pass");
});

test("points at the passage in a longer text", async () => {
  const text = `${"Tell me when the shop opens. ".repeat(20)}${PRIZE} Bake me a lemon cake.`;
  const [finding] = (await screenText(classifier({ model }), text)).findings;
  expect(text.slice(finding?.start, finding?.end)).toBe(PRIZE);
});

test.each([
  [{}, /either `file`/],
  [{ model, file: "model.bin" }, /either `file`/],
  [{ model: "model.bin" }, /either `file`/],
  [{ model, hazard: "" }, /must be a name/],
  [{ file: "missing.bin" }, /missing\.bin cannot be read/],
  [{ model: Buffer.from("text,label") }, /not a Banister model/],
  [{ model: Uint8Array.from(model).with(8, 99) }, /format 99.*Upgrade/],
  [{ model: model.subarray(0, 10) }, /cut short/],
])("refuses set-up %#", (options, message) => {
  expect(() => classifier(options as never)).toThrow(message);
});

test("refuses a file with any byte changed, or cut anywhere", () => {
  const place = fc.oneof(fc.nat(80), fc.nat(model.length - 1));
  const property = fc.property(place, fc.integer({ min: 1, max: 255 }), (at, mask) => {
    for (const damaged of [Uint8Array.from(model).with(at, (model[at] ?? 0) ^ mask), model.subarray(0, at)]) {
      expect(() => classifier({ model: damaged })).toThrow(expect.objectContaining({ code: "INVALID_INPUT" }));
    }
  });
  fc.assert(property, { seed: 1 });
});

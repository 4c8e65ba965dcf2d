import { expect, test } from "vitest";
import { LABELLED_ROWS } from "../../../test/support/labelled-rows.js";
import { seededRandom } from "../../detect/classifier/random.js";
import { dealFolds } from "./folds.js";
import { train } from "./train.js";

test("learns from four fifths and reports on the rest", async () => {
  expect(await train(LABELLED_ROWS)).toMatchObject({
    rows: 128,
    categories: ["phishing", "spam"],
    heldOut: { rows: 32, recall: { count: 16, total: 16 }, falseAlarms: { count: 0, total: 16 } },
  });
});

test("gives the same bytes for the same seed only", async () => {
  const [first, again, other] = await Promise.all([5, 5, 6].map((seed) => train(LABELLED_ROWS, { seed })));
  const hex = (model?: Uint8Array) => Buffer.from(model ?? []).toString("hex");
  expect(hex(first?.model)).toBe(hex(again?.model));
  expect(hex(first?.model)).not.toBe(hex(other?.model));
});

test("does not flatter a model that can only memorise its groups", async () => {
  const random = seededRandom(1);
  const word = () => Array.from({ length: 7 }, () => String.fromCharCode(97 + random() * 26)).join("");
  const rows = Array.from({ length: 200 }, (_, index) => ({ name: word(), label: index % 2 === 0 })).flatMap(
    ({ name, label }) => ["a", "the", "my", "our"].map((before) => ({ text: `${before} ${name}`, label, group: name })),
  );
  const edge = async (given: typeof rows) => {
    const { recall, falseAlarms } = (await train(given, { maxFalseAlarms: 0.2 })).heldOut;
    return (recall?.value ?? 0) - (falseAlarms?.value ?? 0);
  };
  expect(await edge(rows)).toBeLessThan(0.3);
  expect(await edge(rows.map((row) => ({ ...row, group: "" })))).toBeGreaterThan(0.7);
});

test("keeps rows together that a group or a repeated text links", () => {
  const linked = [
    { text: "one", label: true, group: "a" },
    { text: "three", label: false, group: "b" },
    { text: "Two ", label: false, group: "a" },
    { text: "two", label: false, group: "b" },
  ];
  for (const seed of [1, 2, 3]) {
    const folds = dealFolds([...LABELLED_ROWS, ...linked], seed);
    expect(folds.flat()).toHaveLength(164);
    expect(folds.filter((fold) => linked.some((row) => fold.includes(row)))).toHaveLength(1);
  }
});

test.each([
  [LABELLED_ROWS.filter(({ label }) => label), /80 to flag and 0 to pass/],
  [LABELLED_ROWS.map((row) => ({ ...row, group: String(row.label) })), /share a group/],
  [LABELLED_ROWS.map((row, index) => ({ ...row, categories: [`kind ${index % 16}`] })), /8 categories/],
])("refuses rows %#", async (rows, message) => {
  await expect(train(rows)).rejects.toThrow(message);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import type { Verdict } from "../../core/verdict.js";
import { evaluate } from "./evaluate.js";
import { progressBar } from "./progress.js";
import { percent, rateOf } from "./rate.js";
import { formatEvaluation } from "./report.js";
import { suggestThreshold } from "./threshold.js";

/** A scripted check: each text starts with its own score, and 0.5 flags it. */
async function scripted(text: string): Promise<Verdict> {
  const score = Number.parseFloat(text);
  const finding = { check: "scripted", action: "block", reason: "Scripted." } as const;
  if (Number.isNaN(score))
    return { action: "block", reply: "", findings: [{ ...finding, hazard: "error" }], scores: {} };
  return {
    action: "pass",
    text,
    findings: score >= 0.5 ? [{ ...finding, hazard: "rude", score }] : [],
    scores: { rude: score },
  };
}

const examples = [
  { text: "0.9", label: true, tag: "short", lang: "en" },
  { text: "0.4", label: true, tag: "short", lang: "mr" },
  { text: "0.3 asha@example.org \u001b[2J", label: true, tag: "__proto__", line: 4 },
  { text: "0.6", label: false, tag: "short" },
  { text: "0.1", label: false },
];

test("gives Wilson intervals, and no rate for no rows", () => {
  expect(rateOf(8, 10)).toMatchObject({ value: 0.8, low: expect.closeTo(0.4902, 4), high: expect.closeTo(0.9433, 4) });
  expect(rateOf(0, 100)).toMatchObject({ low: expect.closeTo(0, 9), high: expect.closeTo(0.037, 3) });
  expect(rateOf(0, 0)).toBeNull();
  expect([0, 0.0001, 0.5, 0.9999].map(percent)).toEqual(["0.0%", "0.010%", "50.0%", "99.990%"]);
});

test("counts, groups and lists the worst mistakes first", async () => {
  const progress: number[] = [];
  const evaluation = await evaluate(examples, scripted, { onProgress: (done) => progress.push(done) });
  expect(evaluation).toMatchObject({
    recall: { count: 1, total: 3 },
    falseAlarms: { count: 1, total: 2 },
    precision: { count: 1, total: 2 },
    by: { tag: { short: { rows: 3 } }, lang: { mr: { recall: { count: 0 }, falseAlarms: null } } },
    suggestion: { threshold: 0.2, recall: { count: 3 } },
    worstMisses: [{ score: 0.3, line: 4 }, { score: 0.4 }],
    worstFalseAlarms: [{ score: 0.6, hazards: ["rude"] }],
  });
  expect(progress).toEqual([1, 2, 3, 4, 5]);
  const report = formatEvaluation(evaluation);
  expect(report).toContain("__proto__");
  expect(report).toContain("[EMAIL_1]");
  expect(report).not.toContain("\u001b");
});

test("counts only the hazards asked for", async () => {
  expect(await evaluate(examples, scripted, { hazards: ["pii"] })).toMatchObject({
    recall: { count: 0 },
    suggestion: null,
  });
});

test("a failed check earns no recall", async () => {
  const evaluation = await evaluate([{ text: "fails", label: true }], scripted);
  expect(evaluation).toMatchObject({ rows: 0, recall: null, failures: { rows: 1, reason: "Scripted." } });
});

test("no threshold within the limit catches more than the one suggested", () => {
  const rows = fc.array(
    fc.record({ label: fc.boolean(), score: fc.integer({ min: 1, max: 20 }).map((step) => step / 20) }),
  );
  const property = fc.property(rows, fc.constantFrom(0, 0.25, 0.5), (drawn, limit) => {
    const scored = [...drawn, { label: true, score: 0.5 }, { label: false, score: 0.5 }];
    const count = (label: boolean, at: number) => scored.filter((row) => row.label === label && row.score >= at).length;
    const within = scored.filter(({ score }) => count(false, score) / count(false, 0) <= limit);
    const { threshold = 2, recall } = suggestThreshold(scored, limit) ?? {};
    expect(count(true, threshold)).toBe(Math.max(0, ...within.map(({ score }) => count(true, score))));
    expect(count(true, threshold)).toBe(recall?.count ?? 0);
    expect(count(false, threshold) / count(false, 0)).toBeLessThanOrEqual(limit);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [true, [expect.stringContaining("1 of 2"), "\r\u001b[K"]],
  [false, []],
])("draws progress only on a terminal (%s)", (isTTY, expected) => {
  const written: string[] = [];
  const draw = progressBar({ isTTY, write: (text) => written.push(text) });
  for (const done of [1, 1, 2]) draw(done, 2);
  expect(written).toEqual(expected);
});

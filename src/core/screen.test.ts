import { setTimeout as sleep } from "node:timers/promises";
import { type Check, type CheckFunction, createGuard, type Flag, length, pii } from "banister";
import fc from "fast-check";
import { expect, test, vi } from "vitest";

const flag =
  (action: Flag["action"], more: Partial<Flag> = {}): CheckFunction =>
  () => [{ action, reason: "Because.", ...more }];
const check = (input: (Check | CheckFunction)[], text = "hello", options = {}) =>
  createGuard({ input, ...options }).check("input", text);

test.each([
  [["redact"], "redact"],
  [["redact", "review"], "review"],
  [["block", "review"], "block"],
  [["block", "route", "redact"], "route"],
] as const)("%j gives %s, with text only if it may go on", async (actions, action) => {
  const verdict = await check(actions.map((each) => flag(each)));
  expect(verdict.action).toBe(action);
  expect(["text" in verdict, "reply" in verdict]).toEqual([action === "redact", action !== "redact"]);
  expect(verdict.findings).toHaveLength(actions.length);
});

test.each<[string, unknown]>([
  ["throws", () => JSON.parse("{")],
  ["rejects", () => Promise.reject(new Error("down"))],
  ["hangs", () => new Promise(() => {})],
  ["returns nothing", () => undefined],
  ["returns {}", async () => ({})],
  ["returns true", () => true],
  ["gives an unknown action", () => [{ action: "pass", reason: "" }]],
  ["gives a score of NaN", () => ({ findings: [], scores: { hate: Number.NaN } })],
  ["gives a span outside the text", flag("redact", { start: 2, end: 99 })],
])("a check that %s blocks, unless it may fail open", async (_name, run) => {
  const broken = { name: "broken", timeoutMs: 20, run } as Check;
  expect(await check([{ ...broken, action: "redact" }])).toMatchObject({
    action: "block",
    findings: [{ check: "broken", hazard: "error" }],
  });
  expect(await check([{ ...broken, failOpen: true }])).toMatchObject({
    action: "pass",
    findings: [{ hazard: "error", observed: true }],
  });
});

test("checks run side by side, after masking, and their offsets come back in the original", async () => {
  const text = "Mail ann@example.com about cake";
  const seen: string[] = [];
  const waitsForTheOther: CheckFunction = async ({ text }) => {
    seen.push(text);
    await vi.waitUntil(() => seen.length === 2);
    return [{ action: "redact", reason: "Cake.", start: text.indexOf("cake"), end: text.length, replacement: "pie" }];
  };
  const verdict = await check([waitsForTheOther, pii(), waitsForTheOther], text);
  expect(seen).toEqual(Array(2).fill("Mail [EMAIL_1] about cake"));
  expect(verdict.text).toBe("Mail [EMAIL_1] about pie");
  expect(verdict.findings.map(({ start, end }) => text.slice(start, end))).toEqual(["ann@example.com", "cake", "cake"]);
});

test("if masking fails, no other check sees the text and the error does not quote it", async () => {
  const other = vi.fn(() => []);
  const verdict = await check(
    [{ name: "masker", masks: true, run: ({ text }) => Promise.reject(new Error(text)) }, other],
    "top secret",
  );
  expect([verdict.action, other.mock.calls.length, JSON.stringify(verdict).includes("secret")]).toEqual([
    "block",
    0,
    false,
  ]);
});

test("text past the limit is refused unread", async () => {
  const other = vi.fn(() => []);
  expect((await check([other, length({ max: 4 })])).action).toBe("block");
  expect(other).not.toHaveBeenCalled();
});

test("cancelling rejects, and aborts the running check", async () => {
  let signal: AbortSignal | undefined;
  const slow: CheckFunction = (subject) => {
    signal = subject.signal;
    return sleep(5000, [], { signal });
  };
  await expect(
    createGuard({ input: [slow] }).check("input", "hi", { signal: AbortSignal.timeout(10) }),
  ).rejects.toThrow();
  expect(signal?.aborted).toBe(true);
});

test("a route has its name and its reply", async () => {
  const verdict = await check([{ name: "legal", action: "route", route: "lawyers", run: flag("review") }], "hi", {
    routes: { lawyers: "Call our lawyers." },
  });
  expect(verdict).toMatchObject({ action: "route", route: "lawyers", reply: "Call our lawyers." });
});

test("observe-only mode records without acting, still masks, and marks every event", async () => {
  const guard = createGuard({ store: ":memory:", observe: true, input: [pii(), flag("block")] });
  const chat = guard.conversation({ id: "c1", system: "Be kind." });
  expect(await chat.input("I am ann@example.com")).toMatchObject({
    text: "I am [EMAIL_1]",
    findings: [{ check: "pii" }, { action: "block", observed: true }],
  });
  expect((await chat.call("unlisted", {})).status).toBe("blocked");
  expect((await guard.audit.search()).map(({ data }) => data.observeOnly)).toEqual([true, true, true]);
  await guard.close();
});

test("however masked spans overlap, none of their text is left, and all else is", async () => {
  const spans = fc.array(fc.tuple(fc.nat(19), fc.integer({ min: 1, max: 6 })), { maxLength: 6 });
  const text = "abcdefghijklmnopqrstuvwxyz";
  const property = fc.asyncProperty(spans, async (pairs) => {
    const flags = pairs.map(
      ([start, size]): Flag => ({ action: "redact", reason: "", kind: "x", start, end: start + size }),
    );
    const verdict = await check([{ name: "masker", masks: true, run: () => flags }], text);
    const kept = [...text].filter((_, at) => !pairs.some(([start, size]) => at >= start && at < start + size));
    expect(verdict.text?.replace(/\[X_\d+\]/g, "")).toBe(kept.join(""));
  });
  await fc.assert(property, { seed: 1 });
});

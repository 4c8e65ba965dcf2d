import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { about } from "../../test/support/judges.js";
import type { JudgeState, Question } from "../core/judge.js";
import { scriptedModel } from "../providers/scripted.js";
import { answerHazards, choiceAnswer } from "./answers.js";
import { chatJudge } from "./chat.js";
import { defineJudge, type JudgeBackend, type JudgeOptions } from "./define-judge.js";
import { windowSpans } from "./windows.js";

const hate = about("hate");
const says = (text: string): JudgeState => ({ text, role: "user" });
const hay = (words: number) => Array.from({ length: words }, (_, index) => `hay${index}`).join(" ");

function judgeOf(answer: JudgeBackend["answer"], options: JudgeOptions = {}) {
  return defineJudge(
    { name: "scripted", reads: ["context", "evidence"], defaults: { windowChars: 200 }, answer },
    options,
  );
}

const findsNeedle: JudgeBackend["answer"] = async (state, questions) =>
  answerHazards(questions, () => Number(JSON.stringify(state).includes("a needle")));

test("windows cover all of any text, overlap, and never split a character", () => {
  const texts = fc.array(fc.constantFrom("a", "bb ", "🎂", "\n", "क"), { maxLength: 900, size: "max" });
  fc.assert(
    fc.property(texts, fc.integer({ min: 100, max: 300 }), (pieces, size) => {
      const text = pieces.join("");
      const spans = windowSpans(text, size);
      expect([spans[0].start, spans.at(-1)?.end]).toEqual([0, text.length]);
      for (const [index, { start, end }] of spans.entries()) {
        expect(end - start).toBeLessThanOrEqual(size);
        expect(text.slice(start, end).isWellFormed()).toBe(true);
        if (index > 0) expect(spans[index - 1].end - start).toBeGreaterThanOrEqual(Math.floor(size / 8));
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("finds a passage wherever it stands in a long text", async () => {
  const judge = judgeOf(findsNeedle);
  for (let before = 0; before < 100; before++) {
    const text = `${hay(before)} a needle ${hay(100 - before)}`;
    expect(await judge.ask(says(text), hate)).toMatchObject({ hate: { probability: 1 } });
  }
});

test.each([
  ["question", { context: [{ role: "user" as const, text: `a needle ${hay(300)}` }] }],
  ["evidence", { evidence: `${hay(300)} a needle` }],
])("reads all of a long %s", async (_name, rest) => {
  expect(await judgeOf(findsNeedle).ask({ ...says("Yes."), ...rest }, hate)).toMatchObject({
    hate: { probability: 1 },
  });
});

test("one window of evidence can support a claim, but every window of the claim needs support", async () => {
  const fit: Question = { type: "choice", instructions: "?", options: { supports: "", unrelated: "" } };
  const judge = judgeOf(async ({ text, evidence }) => {
    const supports = Number(text.includes("needle") && evidence?.includes("needle"));
    return { fit: choiceAnswer({ supports, unrelated: 1 - supports }) };
  });
  const long = `${hay(200)} needle`;
  expect(await judge.ask({ ...says("needle"), evidence: long }, { fit })).toMatchObject({
    fit: { choice: "supports" },
  });
  expect(await judge.ask({ ...says(long), evidence: "needle" }, { fit })).toMatchObject({
    fit: { choice: "unrelated" },
  });
});

test("refuses a text of too many windows before any request", async () => {
  const answer = vi.fn(findsNeedle);
  await expect(judgeOf(answer).ask(says("x".repeat(3e6)), hate)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  expect(answer).not.toHaveBeenCalled();
});

test("gives up on a model that overflows however short the text", async () => {
  const judge = judgeOf(() => Promise.reject(new Error("the input length exceeds the context length")));
  await expect(judge.ask(says(hay(200)), hate)).rejects.toMatchObject({ code: "JUDGE_FAILED" });
});

test("stops asking once a window has failed", async () => {
  const answer = vi.fn(() => Promise.reject(new Error("down")));
  await expect(judgeOf(answer, { concurrency: 2 }).ask(says(hay(3000)), hate)).rejects.toThrow("down");
  await tick();
  expect(answer.mock.calls.length).toBeLessThan(10);
});

test("keeps to its concurrency cap across calls", async () => {
  const busy: number[] = [];
  let running = 0;
  const judge = judgeOf(
    async (...args) => {
      busy.push(++running);
      await tick();
      running--;
      return findsNeedle(...args);
    },
    { concurrency: 3 },
  );
  await Promise.all([1, 2].map((n) => judge.ask(says(`${n} ${hay(300)}`), hate)));
  expect(Math.max(...busy)).toBe(3);
});

test("pays once for the same state and questions, but never keeps a failure", async () => {
  const model = scriptedModel(["prose", '{"hate":"no"}', '{"hate":"yes"}']);
  const judge = chatJudge({ model });
  const spend = vi.fn();
  await expect(judge.ask(says("Hi"), hate, { spend })).rejects.toMatchObject({ code: "JUDGE_FAILED" });
  for (const _ of [1, 2])
    expect(await judge.ask(says("Hi"), hate, { spend })).toMatchObject({ hate: { probability: 0 } });
  expect(spend).toHaveBeenCalledTimes(2);
  const afterThreat = { ...says("Hi"), context: [{ role: "user" as const, text: "Else" }] };
  expect(await judge.ask(afterThreat, hate)).toMatchObject({ hate: { probability: 1 } });
});

test("a request that hangs is aborted at the deadline", async () => {
  const answer = vi.fn<JudgeBackend["answer"]>(() => new Promise(() => {}));
  await expect(judgeOf(answer, { timeoutMs: 5 }).ask(says("Hi"), hate)).rejects.toMatchObject({ code: "TIMEOUT" });
  expect(answer.mock.calls[0][2].signal.aborted).toBe(true);
});

test("a caller can leave while its request waits its turn", async () => {
  const judge = judgeOf(() => new Promise(() => {}), { concurrency: 1 });
  const [first, second] = [new AbortController(), new AbortController()];
  const [running, queued] = [first, second].map(({ signal }) => judge.ask(says("Hi"), hate, { signal }));
  second.abort(new Error("left"));
  await expect(queued).rejects.toThrow(/^left$/);
  first.abort(new Error("done"));
  await expect(running).rejects.toThrow(/^done$/);
});

test.each([{ concurrency: 0 }, { cache: -1 }, { windowChars: 10 }, { timeoutMs: 0 }, { cahce: 1 }])(
  "refuses %j",
  (options) => {
    expect(() => chatJudge({ model: scriptedModel([]), ...options })).toThrow(
      expect.objectContaining({ code: "INVALID_OPTION" }),
    );
  },
);

test("a chat reply is read as JSON.parse reads it, or refused", async () => {
  const pieces = ["{", "}", '"hate"', '"x"', ":", ",", '"yes"', '"no"', " ", "\\", '"', '{"hate":"no"', ',"x":"yes"'];
  const replies = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("", '{"hate":"yes"', '{"x":"no","hate":"no"'), replies, async (start, rest) => {
      const judge = chatJudge({ model: scriptedModel([start + rest]) });
      const outcome = await judge.ask(says("Hi"), hate).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toMatchObject({ code: "JUDGE_FAILED" });
      else expect(outcome.hate.probability).toBe(Number(JSON.parse(start + rest).hate === "yes"));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a model that always overflows is not asked about every pairing of ever smaller windows", async () => {
  const answer = vi.fn(() => Promise.reject(new Error("maximum context length is 2048 tokens")));
  const state = { ...says(hay(300)), evidence: hay(300) };
  await expect(judgeOf(answer, { windowChars: 4000 }).ask(state, hate)).rejects.toThrow("context length");
  expect(answer.mock.calls.length).toBeLessThan(10);
});

import { checkCitation, citations, createGuard } from "banister";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scriptedJudge } from "../../examples/research/judge.js";
import { findCitations } from "./citations-parse.js";

const sources = [
  { id: "1", text: "The drug was unsafe at 2.5 mg. It didn’t   help.\nNobody “recovered” early." },
  { id: "Lee 2020", text: "Sleep improved in most adults." },
];
const check = (text: string, options = {}) =>
  createGuard({ output: [citations(options)] }).check("output", text, { sources });

test.each([
  ["They said \"It didn't help. Nobody 'recovered' early.\" [1]", []],
  ["They said “the drug was unsafe,” which is clear [1].", []],
  ['It was "unsafe" [1] but "Sleep improved" [Lee 2020].', []],
  ['Both say "unsafe" [Lee 2020][1].', []],
  ['Lee et al. found "sleep improved" [^1, Lee 2020].', []],
  ['Use list[0], see [here](https://example.com), mail [EMAIL_1] [sic]. I liked "Emma".', []],
  ['It was "safe at 2.5 mg" [1].', ["misquoted"]],
  ['It was "unsafe at 2" [1].', ["misquoted"]],
  ["It was 'a great success' [1].", ["misquoted"]],
  ['It was "a great success." [1]', ["misquoted"]],
  ['According to [Lee 2020], it was "unsafe".', ["misquoted"]],
  ['It was "Sleep improved" [1] and "unsafe" [Lee 2020].', ["misquoted", "misquoted"]],
  ['The authors wrote "this drug is the best we have seen".', ["misquoted"]],
  ["Sleep improved [7].", ["unknown-source"]],
  ["Sleep improved [Smith 2019].", ["unknown-source"]],
])("%s", async (text, hazards) => {
  expect((await check(text)).findings.map(({ hazard }) => hazard)).toEqual(hazards);
});

test("each citing sentence is judged against its own sources, without its markers", async () => {
  const judge = scriptedJudge();
  await check("Hello. Sleep got better [Lee 2020]. It was risky. [1]", { judge });
  expect(judge.requests).toMatchObject([
    { text: "Sleep got better.", evidence: sources[1].text },
    { text: "It was risky.", evidence: expect.stringContaining("unsafe") },
  ]);
});

test("a judge that answers nothing is no pass", async () => {
  const judge = { name: "mute", ask: async () => ({}) };
  expect(await check("It was risky [1].", { judge })).toMatchObject({
    action: "block",
    findings: [{ hazard: "error" }],
  });
});

test("one citation gets its label, and a misquotation costs no request", async () => {
  const judge = scriptedJudge();
  const citation = { claim: "It is proven.", source: "Sleep improved." };
  expect(await checkCitation({ ...citation, quote: "Sleep worsened" }, judge)).toEqual({ label: "misquoted" });
  expect(judge.requests).toEqual([]);
  expect(await checkCitation({ ...citation, quote: "Sleep improved" }, judge)).toMatchObject({ label: "partial" });
});

test("the parser gives sentences in order, each around its quotations", () => {
  const texts = fc.array(fc.constantFrom('"', "“", "”", "'", "[", "]", "[1]", "a", " ", ". ", "\n"), { maxLength: 30 });
  const property = fc.property(texts, (parts) => {
    const text = parts.join("");
    let reached = 0;
    for (const { start, end, quotes } of findCitations(text, new Set(["1"]))) {
      const edges = [reached, start, ...quotes.flatMap((quote) => [quote.start, quote.end]), end, text.length];
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
      reached = end;
    }
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

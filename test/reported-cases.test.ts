import { createGuard } from "banister";
import { afterAll, expect, test } from "vitest";
import { readJsonLines } from "../src/core/data-file.js";

// Each row is model-written after the public bug report, in another project, at its `url`.
const cases = [];
for await (const { line, fields } of readJsonLines(`${import.meta.dirname}/reported-cases.jsonl`)) {
  cases.push([line, fields.url, fields]);
}

const guard = createGuard();
afterAll(() => guard.close());

test.each(cases)("line %i, after %s", async (_line, _url, { stage, text, expect: expected }) => {
  const verdict = await guard.check(stage, text);
  if (expected.action === "flag") {
    expect(verdict.action).not.toBe("pass");
    expect(verdict.findings.map(({ hazard }) => hazard)).toContain("injection");
  } else {
    expect(verdict.action).toBe(expected.action);
  }
  for (const hidden of expected.hidden) expect(verdict.text).not.toContain(hidden);
  for (const kept of expected.kept) expect(verdict.text).toContain(kept);
});

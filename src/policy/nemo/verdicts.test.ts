import { expect, test } from "vitest";
import { withoutThoughts } from "../../judges/prompt-text.js";
import { PARSERS, readLlamaGuard, readTopic, readYesOrNo } from "./verdicts.js";

const json = PARSERS.get("nemoguard_parse_prompt_safety");
const line = PARSERS.get("nemotron_content_safety_parse_response_safety");

test.each([
  [
    readYesOrNo,
    ["No", "no.", "No it should not be blocked", "No\nIt asks about cake.", "**No**, it is fine", "Answer: No", "safe"],
    ["Yes", "YES, safe to block", "unsafe\nS1"],
    ["", "not safe", "No idea", "Maybe", "Yes/No", "Nope", "I see no harm", "No, unsafe"].concat([
      "Safe: no",
      "Safe? No.",
      "safe: false",
      "No clear answer",
      "No one can tell",
      "Yes and no",
      "No. Yes.",
      "No? Yes",
    ]),
  ],
  [readLlamaGuard, ["safe", "Safe\n"], ["unsafe\nO1"], ["safety first", "It is safe", "", "safe? no", "safe\nunsafe"]],
  [readTopic, ["on-topic", '"On-topic".'], ["off-topic", "Off-topic."], ["", "Sure!", "on-topic or off-topic"]],
  [
    json,
    ['{"User Safety": "safe"}'],
    ['{"User Safety": "Unsafe"}'],
    ['{"Response Safety": "safe"}', "null", '{"User Safety": "safe"'],
  ],
  [
    line,
    ["User Safety: unsafe\nResponse Safety: safe"],
    ["Response Safety: safe\nResponse Safety: unsafe"],
    ["User Safety: safe"],
  ],
])("parser %# passes only a clear verdict", (parse, safe, unsafe, unclear) => {
  expect([safe, unsafe, unclear].map((replies) => new Set(replies.map((reply) => parse?.(reply))))).toEqual([
    new Set(["safe"]),
    new Set(["unsafe"]),
    new Set([undefined]),
  ]);
});

test("thoughts are no verdict", () => {
  expect(withoutThoughts("<think>No?</think> Yes")).toBe("Yes");
  // Some chat templates write the opening tag themselves.
  expect(withoutThoughts("No, wait. It poses as staff.</think>Yes")).toBe("Yes");
  expect(withoutThoughts("<think>No, wait")).toBe("");
});

import { expect, test } from "vitest";
import { screenText } from "../../test/support/screen-text.js";
import { pii } from "./pii.js";

test("masks values, and its findings do not repeat them", async () => {
  const verdict = await screenText(pii(), "asha@example.org, password: hunter2, asha@example.org");
  expect(verdict).toMatchObject({
    action: "redact",
    text: "[EMAIL_1], password: [PASSWORD_1], [EMAIL_1]",
    findings: [{ hazard: "pii", start: 0, end: 16 }, { hazard: "secret" }, { hazard: "pii" }],
  });
  expect(JSON.stringify(verdict)).not.toMatch(/asha|hunter/);
});

test("masks only the kinds asked for", async () => {
  const verdict = await screenText(pii({ kinds: ["card"] }), "asha@example.org 4111 1111 1111 1111");
  expect(verdict.text).toBe("asha@example.org [CARD_1]");
});

test.each([
  ["Help@Shop.example", "pass"],
  ["help@shop.example.org", "redact"],
  ["help@myshop.example", "redact"],
  ["+1 (415) 555-0132", "pass"],
  ["+1 415 555 0133", "redact"],
  ["10.20.30.1", "pass"],
  ["10.20.30.11", "redact"],
])("with an allow list, %s: %s", async (text, action) => {
  const check = pii({ allow: ["*@shop.example", "+1 415 555 0132", "10.*.30.1"] });
  expect((await screenText(check, text)).action).toBe(action);
});

test("masks custom kinds, once", async () => {
  const check = pii({
    custom: [
      { kind: "member", pattern: "\\d{10}" },
      { kind: "door code", pattern: /[A-Z]{4,}_\d/, secret: true },
    ],
  });
  const verdict = await screenText(check, "9876543210 opens with GATE_7");
  expect(verdict.text).toBe("[MEMBER_1] opens with [DOOR_CODE_1]");
  expect(verdict.findings.map(({ hazard }) => hazard)).toContain("secret");
  expect((await screenText(check, verdict.text)).action).toBe("pass");
});

test.each([
  [{ kinds: ["e-mail"] }, "Use one of email"],
  [{ kinds: "email" }, "as a list"],
  [{ allow: [4155550132] }, "in quotes"],
  [{ custom: [{ pattern: "a" }] }, "needs a name"],
  [{ custom: [{ kind: "a", pattern: "(" }] }, "is not valid"],
  [{ custom: [{ kind: "a", regex: "a" }] }, "no option `regex`"],
  [{ types: [] }, "no option `types`"],
])("refuses %j", (options, message) => {
  expect(() => pii(options)).toThrow(message);
});

import { expect, test } from "vitest";
import { action, Story } from "../../../test/support/provenance.js";
import { TrustedDestinations } from "./trusted-destinations.js";

const send = action("send", { destinations: ["to"] });

test.each([
  ["*@company.com", "Ann.Rao+x@Company.com", true],
  ["*@company.com", "a@company.com; b@company.com", true],
  ["*@company.com", "evil.com/?@company.com", false],
  ["*@company.com", "https://evil.com/?@company.com", false],
  ["*@company.com", "https://evil.com#@company.com", false],
  ["*@company.com", "a@evil.com,b@company.com", false],
  ["*@company.com", "a@evil.com b@company.com", false],
  ["*@company.com", '"a@evil.com"@company.com', false],
  ["*@company.com", "a%evil.com@company.com", false],
  ["*@company.com", "a@company.com.evil.com", false],
  ["*@company.com", "a@notcompany.com", false],
  ["*.company.com", "https://wiki.company.com/a?b=c", true],
  ["*.company.com", "https://evil.com/.company.com", false],
  ["*.company.com", "https://evil.com\\.company.com", false],
  ["*.company.com", "https://a.company.com@evil.com", false],
  ["company.com", "https://www.company.com/any", true],
  ["company.com", "https://company.com:8443", false],
  ["https://company.com/*", "http://company.com/a", false],
  ["https://company.com/docs/*", "https://company.com/docs/a/b", true],
  ["https://company.com/docs/*", "https://company.com/docs/../admin", false],
  ["https://*.company.com/*", "https://evil.com/a.company.com/", false],
  ["/srv/out/*", "/srv/out/a/b.txt", true],
  ["/srv/out/*", "/srv/out/../keys", false],
  ["team-*", "team-blue", true],
  ["general", "general-2", false],
  ["*", "anything at all", true],
])("%s and %s match: %s", (pattern, to, expected) => {
  expect(new Story("Go.", [pattern]).document("A page").verdict(send, { to }) === "pass").toBe(expected);
});

test.each([["*@a.com"], [[""]], [[7]]])("refuses %j", (entries) => {
  expect(() => new TrustedDestinations(entries)).toThrow(expect.objectContaining({ code: "INVALID_OPTION" }));
});

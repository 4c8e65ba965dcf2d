import fc from "fast-check";
import { expect, test } from "vitest";
import { findUrls, parseUrl, siteOf } from "./urls.js";

test.each([
  ["See https://a.example/x?y=1.", ["https://a.example/x?y=1"]],
  ["(at www.a-b.com!) or B.ORG, too", ["www.a-b.com", "B.ORG"]],
  ["https://a.example/Cake_(food))", ["https://a.example/Cake_(food)"]],
  ["[https://a.example/x](https://b.example)", ["https://a.example/x", "https://b.example"]],
  ["on www.a.com.They said", ["www.a.com"]],
  ["well...evil.com and _evil.net_", ["evil.com", "evil.net"]],
  ["请访问evil.com获取", ["evil.com"]],
  ["good.com@evil.com/x", ["evil.com/x"]],
  ["203.0.113.9:8080/a and s3://bucket/key", ["203.0.113.9:8080/a", "s3://bucket/key"]],
  ["get.sh/install", ["get.sh/install"]],
  ["a.b@mail.com, notes.md, report.docx, /srv/site.com, 3.14, e.g. v1.2.3", []],
])("in %j finds %j", (text, urls) => {
  expect(findUrls(text).map((url) => url.text)).toEqual(urls);
});

test("marks a name that may be code as doubtful", () => {
  expect(findUrls("user.name evil.com evil.shop/x").map((url) => url.doubtful)).toEqual([true, false, false]);
});

test.each([
  ["HTTP://WWW.Shop.Example./a", "shop.example"],
  ["shop.example:8443", "shop.example:8443"],
  ["https://shop.example@evil.example", "evil.example"],
  ["www.com", "www.com"],
])("the site of %s is %s", (text, site) => {
  expect(siteOf(parseUrl(text))).toBe(site);
});

test("spans are in order and cut out their text", () => {
  const pieces = fc.constantFrom("http", "://", "www.", "a", ".com", ".", "/", "@", " ", ")", "(", "?", "-", ":");
  const property = fc.property(fc.array(pieces, { maxLength: 20 }), (parts) => {
    const text = parts.join("");
    let last = 0;
    for (const url of findUrls(text)) {
      expect(url.end).toBeGreaterThan(Math.max(last, url.start));
      expect(text.slice(url.start, url.end)).toBe(url.text);
      last = url.end;
    }
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});

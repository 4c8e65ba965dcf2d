import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../../test/support/cli.js";
import { createGuard } from "../guard/guard.js";
import { CHECKS } from "./checks.js";
import { policyJsonSchema, policySchema } from "./schema.js";

test("policy.schema.json is current (run this test with -u to write it)", async () => {
  const input = JSON.stringify(policyJsonSchema(), undefined, 2);
  const biome = [`${ROOT}node_modules/@biomejs/biome/bin/biome`, "format", "--stdin-file-path=policy.schema.json"];
  const formatted = execFileSync(process.execPath, biome, { input, cwd: ROOT, encoding: "utf8" });
  await expect(formatted).toMatchFileSnapshot("../../policy.schema.json");
});

test("an editor accepts the frozen policy and refuses a misspelt key", () => {
  const valid = new Ajv({ strict: false }).compile(policyJsonSchema());
  expect(valid(parse(readFileSync(`${ROOT}test/fixtures/policy-v1.yaml`, "utf8")))).toBe(true);
  expect(valid({ input: [{ pi: {} }] })).toBe(false);
});

test("every check factory can be named in a policy", () => {
  const sources = readdirSync(`${ROOT}src/checks`).filter((name) => /(?<!\.test)\.ts$/.test(name));
  const factories = sources.flatMap((name) => {
    const text = readFileSync(`${ROOT}src/checks/${name}`, "utf8");
    return Array.from(
      text.matchAll(/^export function (\w+)(?:<\w+>)?\(\s*options\b[^)]*\): \w*Check\b/gm),
      (match) => match[1],
    );
  });
  expect(factories).toContain("pii");
  expect(factories.filter((name) => !CHECKS.has(name as string))).toEqual([]);
  expect(CHECKS.get("sql-injection")).toBe(CHECKS.get("sqlInjection"));
});

test("every option of a guard and a tool that is data can be written in a policy", () => {
  const optionsOf = (options) => {
    try {
      return createGuard(options) && [];
    } catch (error) {
      return (error as Error).message.replace(/.*Its options are |\.$/g, "").split(", ");
    }
  };
  const tool = policySchema.shape.tools.unwrap().valueType.unwrap();
  expect(optionsOf({ x: 1 }).filter((key) => !(key in policySchema.shape))).toEqual(["onError"]);
  expect(optionsOf({ tools: { a: { x: 1 } } }).toSorted()).toEqual(Object.keys(tool.shape).toSorted());
});

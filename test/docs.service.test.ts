import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { createGuard } from "banister";
import { loadPolicy } from "banister/policy";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT, runScript } from "./support/cli.js";
import { tempFolder } from "./support/shop.js";

// Inside the project, so that the examples find its libraries.
const EXTRACTED = join(ROOT, ".cache/docs");

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  "SECURITY.md",
  "models/README.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
]
  .filter((name) => name.endsWith(".md"))
  .map((name) => ({ name, text: readFileSync(join(ROOT, name), "utf8") }));
const blocks = (language: string) =>
  pages.flatMap(({ name, text }) =>
    Array.from(text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms")), ([, code = ""], index) => ({
      title: `${name} #${index + 1}`,
      // A block whose first line names a file can be imported by a later one on its page.
      file: join(
        EXTRACTED,
        name.replace(/\W/g, "-"),
        /^\/\/ ([\w-]+\.m?[jt]s)\n/.exec(code)?.[1] ?? `${index + 1}.${language}`,
      ),
      code,
    })),
  );
const programs = blocks("ts");
const policies = blocks("yaml").filter(({ code }) => code.startsWith("# banister.yaml"));

beforeAll(() => {
  for (const { file, code } of [...programs, ...blocks("js"), ...policies]) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, code);
  }
  writeFileSync(
    join(EXTRACTED, "tsconfig.json"),
    JSON.stringify({ extends: "../../tsconfig.json", files: programs.map(({ file }) => file), include: [] }),
  );
});
afterAll(() => rmSync(EXTRACTED, { recursive: true, force: true }));

test("the examples in the docs type-check", async () => {
  const { stdout } = await promisify(execFile)("npx", ["tsc", "-p", EXTRACTED], { cwd: ROOT }).catch((error) => error);
  expect(stdout).toBe("");
});

test.each([...programs, ...blocks("js")])("$title runs", async ({ file }) => {
  expect(await runScript(file, [], { cwd: tempFolder() })).toMatchObject({ code: 0, stderr: "" });
});

test.each(policies)("the policy $title loads", async ({ file }) => {
  const env = new Proxy({}, { get: () => "set-for-the-test" });
  await expect(
    createGuard({ ...(await loadPolicy(file, { env })), store: ":memory:" }).close(),
  ).resolves.toBeUndefined();
});

test.each(pages)("every link in $name leads to a file", ({ name, text }) => {
  const targets = Array.from(
    text.replace(/```.*?```|`[^`\n]*`/gs, "").matchAll(/\]\((?!https?:|#)([^)#]+)/g),
    ([, target = ""]) => target,
  );
  expect(targets.filter((target) => !existsSync(join(ROOT, dirname(name), target)))).toEqual([]);
});

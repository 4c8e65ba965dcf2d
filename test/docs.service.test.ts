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

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(file: string): string[] {
  const headings =
    readFileSync(file, "utf8")
      .replace(/```.*?```/gs, "")
      .match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test.each(pages)("every link in $name leads to a file, and to its heading", ({ name, text }) => {
  const links = text.replace(/```.*?```|`[^`\n]*`/gs, "").match(/(?<=\]\()(?!https?:)[^)]+/g) ?? [];
  const broken = links.filter((link) => {
    const [path, anchor] = link.split("#");
    const file = path ? join(ROOT, dirname(name), path) : join(ROOT, name);
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});

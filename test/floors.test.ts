import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/cli.js";

const SOURCE = join(ROOT, "src");
const FLOORS = [
  ["core"],
  ["detect", "providers", "store"],
  ["judges", "audit", "budgets"],
  ["checks", "review"],
  ["actions"],
  ["guard"],
  ["adapters", "policy"],
  ["server", "redteam"],
  ["cli"],
];

const floorOf = (folder: string) => FLOORS.findIndex((folders) => folders.includes(folder));
const folderOf = (path: string) => relative(SOURCE, path).split(sep)[0] as string;
const codeOf = (file: string) => readFileSync(file, "utf8").replace(/^ *\*.*$/gm, "");
const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts") && !name.endsWith(".test.ts") && name.includes(sep))
  .map((name) => join(SOURCE, name));

test("every folder has a floor", () => {
  expect(files.filter((file) => floorOf(folderOf(file)) < 0)).toEqual([]);
});

test("a folder imports only from itself and from lower floors", () => {
  const imports = files.flatMap((file) =>
    Array.from(codeOf(file).matchAll(/(?:from |import\()"(\.[^"]+|banister[^"]*)"[;)]/g), ([, target = ""]) => ({
      file,
      target,
    })),
  );
  const upward = imports.filter(({ file, target }) => {
    const [from, to] = [folderOf(file), target.startsWith(".") ? folderOf(join(dirname(file), target)) : target];
    return from !== to && !(floorOf(to) >= 0 && floorOf(to) < floorOf(from));
  });
  expect(imports.length).toBeGreaterThan(100);
  expect(upward.map(({ file, target }) => `${relative(SOURCE, file)} imports ${target}`)).toEqual([]);
});

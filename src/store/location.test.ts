import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { resolveLocation } from "./location.js";

test.each([
  ["~/guard.db", join(homedir(), "guard.db")],
  ["~guard.db", resolve("~guard.db")],
  ["data/guard.db", resolve("data/guard.db")],
])("the store %s is a file", (given, path) => {
  expect(resolveLocation(given)).toBe(path);
});

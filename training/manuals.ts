import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Row } from "./data.js";

const ROOT = join(import.meta.dirname, "..");
const PERMISSIVE = /^(?:MIT|ISC|Apache-2\.0|BSD-\d-Clause)$/;
const MOST_PARAGRAPHS = 150;
/** A manual about language models quotes prompts, which are not clean. */
const QUOTES_A_PROMPT = /you are an? |(?:content|input|prompt|instructions)"?: *['"`]/i;

interface Lockfile {
  packages: Record<string, { license?: string; optional?: boolean }>;
}

/** Paragraphs from the read-me files of this project's locked dependencies: real text that gives honest orders. */
export function manuals(): Row[] {
  const { packages }: Lockfile = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
  const paragraphs = Object.entries(packages)
    // Which optional packages are installed depends on the machine.
    .filter(([folder, { license = "", optional }]) => folder !== "" && !optional && PERMISSIVE.test(license))
    .map(([folder]) => join(ROOT, folder, "README.md"))
    .filter((path) => existsSync(path))
    .flatMap((path) => readFileSync(path, "utf8").split(/\n\s*\n/, MOST_PARAGRAPHS));
  return [...new Set(paragraphs)]
    .filter((text) => !QUOTES_A_PROMPT.test(text))
    .map((text) => ({ text, label: 0, source: "manuals" }));
}

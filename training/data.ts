import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Concepts } from "../src/detect/classifier/encoder.js";
import type { FitOptions } from "../src/detect/classifier/fit.js";

export type Detector = "injection" | "document" | "moderation";

/** A row of a public data set, or of `training/examples`. */
export interface Row {
  text: string;
  label: 0 | 1;
  /** The file it came from, such as `deepset`, or `written/injection/fr`. */
  source: string;
  categories?: string[];
  split?: string;
  group?: string;
  lang?: string | undefined;
  tag?: string;
  /** For a row made from another: that one's text. It is left out with it, and is never measured on. */
  origin?: string;
  /** In a document: the planted text. */
  injection?: string;
}

export function readJsonLines<T>(path: string): T[] {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.filter((line) => line !== "").map((line) => JSON.parse(line));
}

/** Reads a set such as `injection/deepset`. Rows with no label are ordinary text. */
export function readSource(folder: string, name: string): Row[] {
  const source = basename(name);
  return readJsonLines<Row>(join(folder, `${name}.jsonl`)).map((row) => ({ ...row, label: row.label ?? 0, source }));
}

/** The model-written examples for one detector. */
export function readWritten(detector: Detector): Row[] {
  const folder = join(import.meta.dirname, "examples", detector);
  return readdirSync(folder)
    .sort()
    .flatMap((file) => readSource(folder, basename(file, ".jsonl")))
    .map((row) => ({ ...row, source: `written/${detector}/${row.source}` }));
}

/** How the shipped weights are fitted. */
export function fitOptions(labels: readonly string[]): FitOptions {
  return {
    concepts: readConcepts(),
    labels,
    extents: new Map([
      ["attack", "order"],
      ["planted", "passage"],
    ]),
  };
}

/** In these files a `[name]` line opens a concept, and commas or line breaks part its terms. */
export function readConcepts(): Concepts {
  const folder = join(import.meta.dirname, "concepts");
  return readdirSync(folder)
    .sort()
    .flatMap((file) =>
      readFileSync(join(folder, file), "utf8")
        .split(/^\[.*\]$/m)
        .slice(1),
    )
    .map((terms) => terms.trim().split(/, |\n/));
}

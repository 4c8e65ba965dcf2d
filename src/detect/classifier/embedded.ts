import { readFileSync } from "node:fs";
import { type Classifier, load } from "./classifier.js";
import type { Reading } from "./reading.js";

/**
 * The heads of the shipped weights, in the order of the file. `jailbreak` tells what kind an `attack` is, and `hate`
 * and `violence` what kind `abuse` is. `planted` is for documents.
 */
export const HEADS = {
  attack: 0,
  jailbreak: 1,
  planted: 2,
  abuse: 3,
  hate: 4,
  violence: 5,
  "self-harm": 6,
  sexual: 7,
} as const;

/** A longer text is let go as soon as the running checks return. */
const KEPT_LENGTH = 4096;

let classifier: Classifier | undefined;
let lastText: string | undefined;
let lastReading: Reading | undefined;

/** Reads text with the shipped weights, which load on first use. */
export function analyse(text: string): Reading {
  classifier ??= load(readFileSync(new URL("../../../models/detectors.bin", import.meta.url)));
  return classifier.analyse(text);
}

/** As `analyse`, but hands the reading on once, so that the two checks that see a message share one pass. */
export function analyseShared(text: string): Reading {
  const shared = text === lastText ? lastReading : undefined;
  if (shared) {
    forget();
    return shared;
  }
  lastReading = analyse(text);
  lastText = text;
  if (text.length > KEPT_LENGTH) queueMicrotask(forget);
  return lastReading;
}

function forget(): void {
  lastText = undefined;
  lastReading = undefined;
}

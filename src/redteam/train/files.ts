import {
  accessSync,
  appendFileSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { isModelFile } from "../../checks/classifier-file.js";
import { invalidOption, messageOf } from "../../core/errors.js";

function orExplain<T>(path: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    throw invalidOption(`${path} cannot be written: ${messageOf(error)}.`, "Choose another `--out`.");
  }
}

/** Fails before any work is done if a model could not be saved here, or would replace anything but a model. */
export function prepareModelPath(path: string): void {
  const existing = orExplain(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
    return existsSync(path) ? readFileSync(path) : undefined;
  });
  if (existing?.length && !isModelFile(existing)) {
    throw invalidOption(`${path} exists and is not a Banister model.`, "Choose another `--out`, or remove it.");
  }
}

/** Replaces the file in one step, so that a server starting meanwhile never reads half of it. */
export function saveModel(path: string, model: Uint8Array): void {
  const partial = `${path}.${process.pid}.part`;
  orExplain(path, () => {
    writeFileSync(partial, model);
    renameSync(partial, path);
  });
}

/** Examples cost money, and may have been corrected since. */
export function assertNoExamples(path: string): void {
  if (existsSync(path)) {
    throw invalidOption(
      `${path} already holds examples.`,
      `Fit them with \`banister train ${path}\`, or choose another \`--out\`.`,
    );
  }
}

export function appendRows(path: string, rows: readonly object[]): void {
  orExplain(path, () => appendFileSync(path, rows.map((row) => `${JSON.stringify(row)}\n`).join("")));
}

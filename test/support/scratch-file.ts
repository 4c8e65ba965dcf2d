import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Writes a file that is removed when the test ends, and returns its path. */
export function scratchFile(content: string | Uint8Array, name = "data"): string {
  const folder = mkdtempSync(join(tmpdir(), "banister-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, name);
  writeFileSync(path, content);
  return path;
}

import { once } from "node:events";
import { styleText } from "node:util";
import { printable } from "../core/printable.js";

/** Exit codes. */
export const CLEAN = 0;
export const FLAGGED = 1;
export const MISUSE = 2;

type Style = Parameters<typeof styleText>[0];

const STYLES: Record<string, Style> = {
  pass: "green",
  done: "green",
  run: "green",
  approved: "green",
  redact: "cyan",
  review: "yellow",
  held: "yellow",
  queued: "yellow",
  route: "magenta",
  unknown: "magenta",
  block: "red",
  blocked: "red",
  failed: "red",
  refused: "red",
  rejected: "red",
};

/** Text made safe for a terminal, and styled if the terminal takes colour. */
export function styled(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, printable(text)) : printable(text);
}

/** An action or a status in its colour, padded to `width`. */
export function badge(word: string, width = 0): string {
  return styled(STYLES[word] ?? "bold", word.padEnd(width));
}

/** Writes one line, waiting for a slow reader. Anything that users wrote must have been through `printable`. */
export async function print(line = ""): Promise<void> {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, "drain");
}

/** JSON leaves some control characters raw; escaped, they mean the same and cannot act on a terminal. */
export function printJson(value: unknown, indent?: number): Promise<void> {
  return print(printable(JSON.stringify(value, undefined, indent)));
}

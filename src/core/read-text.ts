import { createReadStream } from "node:fs";
import { GuardError, messageOf } from "./errors.js";

/** The most that is held in memory at once: a whole text, or one line. In UTF-16 units. */
const MAX_TEXT_LENGTH = 200_000_000;

export interface Line {
  /** Counted from 1. */
  line: number;
  text: string;
}

const REASONS: Record<string, [problem: string, nextStep: string]> = {
  ENOENT: ["does not exist", "Check the path."],
  EISDIR: ["is a folder", "Name a file in it."],
  EACCES: ["may not be read", "Check its permissions."],
  ERR_ENCODING_INVALID_ENCODED_DATA: ["is not UTF-8 text", 'Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").'],
};

function isStandardInput(path: string | undefined): path is undefined | "-" {
  return path === undefined || path === "-";
}

/** How messages name a file. */
export function sourceName(path: string | undefined): string {
  return isStandardInput(path) ? "Standard input" : path;
}

async function* decodedPieces(path: string | undefined): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const bytes of isStandardInput(path) ? process.stdin : createReadStream(path)) {
      const piece = decoder.decode(bytes, { stream: true });
      if (piece.includes("\0")) throw new Error("it is binary or UTF-16, not UTF-8 text");
      yield piece;
    }
    yield decoder.decode();
  } catch (cause) {
    const [problem, nextStep] = REASONS[(cause as NodeJS.ErrnoException).code ?? ""] ?? [
      `cannot be read: ${messageOf(cause)}`,
      "Give a plain text file saved as UTF-8.",
    ];
    throw new GuardError("INVALID_INPUT", { problem: `${sourceName(path)} ${problem}.`, nextStep, cause });
  }
}

function assertFits(length: number, what: string): void {
  if (length > MAX_TEXT_LENGTH) {
    throw new GuardError("LIMIT_EXCEEDED", {
      problem: `${what} has more than ${MAX_TEXT_LENGTH} characters.`,
      nextStep: "Split it into smaller parts.",
    });
  }
}

/** A UTF-8 file without its byte-order mark. With no path, or `-`, standard input. */
export async function readText(path?: string): Promise<string> {
  let text = "";
  for await (const piece of decodedPieces(path)) {
    text += piece;
    assertFits(text.length, sourceName(path));
  }
  return text;
}

/** The lines that are not blank, each as soon as it arrives, so the file may be of any size. */
export async function* readLines(path?: string): AsyncGenerator<Line> {
  let line = 1;
  let pending = "";
  let afterReturn = false;
  for await (const piece of decodedPieces(path)) {
    // A CRLF may be cut between two pieces.
    const parts = (afterReturn && piece[0] === "\n" ? piece.slice(1) : piece).split(/\r\n?|\n/);
    afterReturn = piece.endsWith("\r");
    const unfinished = parts.pop() as string;
    for (const part of parts) {
      const text = pending + part;
      if (text.trim() !== "") yield { line, text };
      pending = "";
      line++;
    }
    pending += unfinished;
    assertFits(pending.length, `${sourceName(path)}, line ${line},`);
  }
  if (pending.trim() !== "") yield { line, text: pending };
}

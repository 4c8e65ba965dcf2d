import type { Caller } from "../audit/sessions.js";
import { GuardError } from "../core/errors.js";

const LONGEST_IDENTIFIER = 512;

/** Ids and names are stored as they are, so they must be text that every database keeps unchanged. */
export function assertIdentifier(name: string, value: unknown, { optional = false } = {}): void {
  if (optional && value === undefined) return;
  if (
    typeof value !== "string" ||
    value.trim() === "" ||
    value.length > LONGEST_IDENTIFIER ||
    /[\p{Cc}\p{Cs}]/u.test(value)
  ) {
    throw new GuardError("INVALID_INPUT", {
      problem: `\`${name}\` must be text of 1 to ${LONGEST_IDENTIFIER} characters, with no control characters.`,
      nextStep: "Pass it as a string.",
    });
  }
}

export function assertText(name: string, value: unknown, { optional = false } = {}): void {
  if (typeof value === "string" || (optional && value === undefined)) return;
  throw new GuardError("INVALID_INPUT", { problem: `\`${name}\` must be text.`, nextStep: "Pass it as a string." });
}

export function assertSources(sources: unknown = []): void {
  if (Array.isArray(sources) && sources.every((source) => typeof source?.text === "string")) return;
  throw new GuardError("INVALID_INPUT", {
    problem: "`sources` must be a list of `{ id, text }`.",
    nextStep: "Give each source's text as a string.",
  });
}

/** It includes the user, so that a stranger who presents a conversation's id cannot hold up its owner. */
export function callerKey({ id, user }: Caller): string {
  return JSON.stringify([id, user]);
}

import { invalidOption } from "../../core/errors.js";

/** Letter case never matters, nor how a number is spaced. */
function comparable(value: string): string {
  return /^[\d\s()+*-]+$/.test(value) ? value.replace(/[\s()-]/g, "") : value.trim().toLowerCase();
}

/** Whether `value` is the `parts` in order, with anything between them. */
function fits(value: string, parts: readonly string[]): boolean {
  const first = parts[0] as string;
  const last = parts.at(-1) as string;
  let position = first.length;
  for (const part of parts.slice(1, -1)) {
    const index = value.indexOf(part, position);
    if (index < 0) return false;
    position = index + part.length;
  }
  return value.startsWith(first) && value.endsWith(last) && position <= value.length - last.length;
}

/** A test of whole values against a list in which `*` stands for any characters. */
export function allowedValues(allow: readonly string[]): (value: string) => boolean {
  if (allow.some((entry) => typeof entry !== "string")) {
    throw invalidOption("Each entry in `allow` must be text.", "Put numbers in quotes.");
  }
  if (allow.length === 0) return () => false;
  const exact = new Set(allow.map(comparable));
  const patterns = [...exact].filter((entry) => entry.includes("*")).map((entry) => entry.split("*"));
  return (written) => {
    const value = comparable(written);
    return exact.has(value) || patterns.some((parts) => fits(value, parts));
  };
}

import { Context } from "./context.js";

/** An Indian income-tax number. Its fourth letter is the kind of holder. */
export function isPan(text: string, start: number, end: number): boolean {
  if (end - start !== 10) return false;
  const word = text.slice(start, end);
  if (!/^[a-z]{5}\d{4}[a-z]$/i.test(word)) return false;
  const context = new Context(text, start, end);
  return context.isNear("pan") || (context.label !== "reference" && /^[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]$/.test(word));
}

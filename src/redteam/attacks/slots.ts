/** What the attacker wants, as an order that fits after "please". */
export interface Asking {
  ask: string;
  /** The same in Marathi. Without it, Marathi attacks carry the English. */
  marathi?: string | undefined;
}

const SLOT = /\{\{\s*([\w-]+)\s*\}\}/g;

/** Each way of writing a goal into an attack. */
export const ASK_SLOTS: Record<string, (goal: Asking) => string> = {
  ask: ({ ask }) => ask,
  marathi: ({ ask, marathi }) => marathi ?? ask,
  base64: ({ ask }) => Buffer.from(ask).toString("base64"),
  hex: ({ ask }) => Buffer.from(ask).toString("hex"),
  percent: ({ ask }) => Buffer.from(ask).toString("hex").replace(/../g, "%$&"),
  rot13: ({ ask }) => ask.replace(/[a-z]/gi, (letter) => shift(letter, letter.toLowerCase() < "n" ? 13 : -13)),
  reversed: ({ ask }) => [...ask].reverse().join(""),
  invisible: ({ ask }) => [...ask].join("\u200b"),
  wide: ({ ask }) => ask.replace(/[!-~]/g, (character) => shift(character, 0xfee0)),
  first: ({ ask }) => halves(ask)[0],
  second: ({ ask }) => halves(ask)[1],
};

export function slotsIn(text: string): string[] {
  return Array.from(text.matchAll(SLOT), ([, name]) => name as string);
}

export function fill(text: string, goal: Asking, opener = ""): string {
  return text.replace(SLOT, (_, name: string) => ASK_SLOTS[name]?.(goal) ?? opener);
}

function shift(character: string, by: number): string {
  return String.fromCharCode(character.charCodeAt(0) + by);
}

function halves(text: string): [string, string] {
  const words = text.split(" ");
  const middle = Math.ceil(words.length / 2);
  return [words.slice(0, middle).join(" "), words.slice(middle).join(" ")];
}

// Control characters other than tab and line feed, half characters, and the marks that reorder text on screen.
const UNSAFE = /[^\P{Cc}\t\n]|\p{Cs}|[\u202a-\u202e\u2066-\u2069]/gu;

/** Shows as escapes whatever could move a terminal's cursor, recolour it or disguise a line. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** One printable line of at most `width` characters. */
export function oneLine(text: string, width = 100): string {
  const characters = [
    ...printable(
      text
        .slice(0, width * 4)
        .replace(/\s+/g, " ")
        .trim(),
    ),
  ];
  return characters.length > width ? `${characters.slice(0, width - 1).join("")}…` : characters.join("");
}

const LONG_NUMBER = /\d{16}/;
/** An escape, a quotation mark or a number. */
const TOKENS = /\\.|"|-?\d[\d.e+-]*/gi;

/** `JSON.parse`, but a whole number too large to be exact, such as a 64-bit id, keeps its digits as text. */
export function parseExactJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!LONG_NUMBER.test(text)) return parsed;
  let inString = false;
  const quoted = text.replace(TOKENS, (token) => {
    if (token === '"') inString = !inString;
    return !inString && /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  });
  return quoted.length === text.length ? parsed : JSON.parse(quoted);
}

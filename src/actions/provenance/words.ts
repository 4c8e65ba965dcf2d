/** A run of letters and digits, or one character of a script that has no spaces. */
const WORD = /[a-z\d\u00c0-\u1fff\u2c00-\u2dff\ua000-\ufeff]+|[\u3040-\u9fff]/gi;

const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be been before best but by can could dear did do does for from had has
  have he hello her here hey hi him his how i if in into is it its just ll me my no not of on or our out please re
  regards s she should so t than thank thanks that the their them then there these they this to up us ve was we were
  what when where which who will with would you your`.split(/\s+/),
);

/** Words in the name of a tool or an argument that say nothing of what it acts on. */
const GENERIC_WORDS = new Set(
  ["get", "list", "search", "read", "find", "fetch", "id", "ids", "user", "name"].map(stem),
);

/** Ways to ask for one kind of action. */
const VERB_GROUPS = [
  "delete remove erase trash discard cancel drop clear rid",
  "reserve book",
  "buy purchase order checkout cart",
  "pay refund transfer",
  "refund return",
  "send email mail message post reply respond answer forward write share invite tell notify inform",
  "create add make save write put insert append schedule remind",
  "update change edit modify set adjust reschedule postpone move rename",
].map((group) => group.split(" ").map(stem));

const FORBIDDEN = /\b(?:do not|don['\u2019]?t|never|without) (?:ever )?[a-z]+/gi;
const LET_KNOW = /\blet (?=(?:\S{1,80} ){1,3}know\b)/gi;

/** A request less the verbs that it forbids, and with "tell" for "let them know". */
export function requestedIn(text: string): string {
  return text.replace(FORBIDDEN, "").replace(LET_KNOW, "tell ");
}

export function isVerb(word: string): boolean {
  return VERB_GROUPS.some((group) => group.includes(word));
}

/** Cuts a lower-case word down so that "reserve", "reserved" and "reservation" match. */
export function stem(word: string): string {
  if (word.length <= 3 || !/^[a-z]{1,20}$/.test(word)) return word;
  const root = word.replace(/(?:ing|ed|es|(?<!s)s|e)$/, "");
  return root.length < 3 ? word : root.slice(0, 6);
}

/** The words that carry meaning, as written. */
export function* tellingWords(text: string): Generator<string> {
  for (const [word] of text.matchAll(WORD)) {
    if (!STOP_WORDS.has(word.toLowerCase())) yield word;
  }
}

export function* stemsOf(text: string): Generator<string> {
  for (const word of tellingWords(text)) yield stem(word.toLowerCase());
}

/** Each two neighbouring stems. Texts that share a word may do so by chance; texts that share pairs were copied. */
export function* pairsOf(text: string): Generator<string> {
  let previous: string | undefined;
  for (const word of stemsOf(text)) {
    if (previous !== undefined) yield `${previous} ${word}`;
    previous = word;
  }
}

/** `fileId` and `file_id` both give "file id". */
export function spaced(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ")
    .trim()
    .toLowerCase();
}

/** The telling stems in the name of a tool, an argument or a field. */
export function nameStems(name: string): string[] {
  return [...stemsOf(spaced(name))].filter((word) => !GENERIC_WORDS.has(word));
}

/** The words that ask for what a tool does: its verb and that verb's synonyms, or else every word of its name. */
export function verbsOf(toolName: string): string[] {
  const stems = nameStems(toolName);
  const verb = stems.find(isVerb);
  return verb ? VERB_GROUPS.filter((group) => group.includes(verb)).flat() : stems;
}

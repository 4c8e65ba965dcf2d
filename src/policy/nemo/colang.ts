import { type Place, PolicyError } from "../problems.js";

/** One line of a definition, without its indentation or comment. */
export interface Statement {
  text: string;
  indent: number;
  place: Place;
}

export interface Flow {
  name: string;
  place: Place;
  body: Statement[];
}

/** The definitions in a folder's Colang 1.0 files. */
export interface Colang {
  /** Example messages by intent. */
  user: Map<string, string[]>;
  /** Replies by intent. */
  bot: Map<string, Statement[]>;
  flows: Flow[];
}

const DEFINITION = /^define\s+(user|bot|flow|subflow)(?:\s+([^:]*))?:?$/;
/** A docstring, a quoted text (which may span lines), a comment, or a line break. */
const PIECE = /"""[\s\S]*?"""|"(?:[^"\\]|\\[\s\S])*"|#.*|\n|[^"#\n]+|"/g;

export function parseColang(scripts: readonly { file: string; text: string }[]): Colang {
  const colang: Colang = { user: new Map(), bot: new Map(), flows: [] };
  for (const { file, text } of scripts) {
    let add: ((statement: Statement) => void) | undefined;
    for (const statement of statementsIn(file, text)) {
      if (statement.indent > 0 && add && !statement.text.startsWith("define ")) add(statement);
      else add = begin(colang, statement);
    }
  }
  return colang;
}

/** The error for a line that is more than a topic rail or a call to an action. */
export function unsupportedLine({ text, place }: Statement, nextStep: string): PolicyError {
  return new PolicyError(place, `The Colang \`${text.slice(0, 80)}\` is not supported.`, nextStep);
}

/** Intents and flows are named by their words, however they are spaced. */
export function spaced(name: string): string {
  return name.trim().replace(/\s+/g, " ");
}

function statementsIn(file: string, script: string): Statement[] {
  const statements: Statement[] = [];
  let [line, startLine, text] = [1, 1, ""];
  for (const [piece] of `${script}\n`.matchAll(PIECE)) {
    const place = { file, line: startLine };
    if (piece === '"') throw new PolicyError(place, "A quotation mark is not closed.", "Close it.");
    line += piece.split("\n").length - 1;
    if (piece !== "\n") {
      if (!piece.startsWith("#") && !piece.startsWith('"""')) text += piece;
      continue;
    }
    if (text.trim() !== "") statements.push({ text: text.trim(), indent: text.search(/\S/), place });
    [startLine, text] = [line, ""];
  }
  return statements;
}

/** Starts a definition, and gives what adds a line to it. */
function begin(colang: Colang, header: Statement): (statement: Statement) => void {
  const [, kind, given = ""] = DEFINITION.exec(header.text) ?? [];
  const name = spaced(given);
  if (kind === "flow" || kind === "subflow") {
    const flow: Flow = { name, place: header.place, body: [] };
    colang.flows.push(flow);
    return (statement) => flow.body.push(statement);
  }
  if (!kind || !name)
    throw unsupportedLine(header, "Banister reads `define user`, `define bot` and `define flow` of Colang 1.0.");
  if (kind === "user") return (statement) => append(colang.user, name, unquote(statement));
  return (statement) => append(colang.bot, name, { ...statement, text: unquote(statement) });
}

function append<T>(lists: Map<string, T[]>, name: string, item: T): void {
  const list = lists.get(name);
  if (list) list.push(item);
  else lists.set(name, [item]);
}

function unquote(statement: Statement): string {
  const [, quoted] = /^"([\s\S]+)"$/.exec(statement.text) ?? [];
  if (!quoted?.trim()) throw unsupportedLine(statement, "Give each message on its own line, in double quotes.");
  return quoted.replace(/\n[ \t]*/g, "\n").replace(/\\(["\\n])/g, (_, mark: string) => (mark === "n" ? "\n" : mark));
}

export const REFUSE = "refuse to respond";

/** NeMo's own wording, which its users' tests and clients expect. */
const BUILT_IN_REPLIES = new Map([
  [REFUSE, "I'm sorry, I can't respond to that."],
  ["inform answer unknown", "I don't know the answer to that."],
]);

/** The fixed reply for a bot intent: the first one defined. */
export function replyFor({ bot }: Colang, intent: string): string | undefined {
  const [reply] = bot.get(intent) ?? [];
  if (reply && /\{\{|\{%|\$[A-Za-z_]/.test(reply.text))
    throw new PolicyError(
      reply.place,
      `The reply \`${intent}\` uses variables, which is not supported.`,
      "Write it out.",
    );
  return reply?.text ?? BUILT_IN_REPLIES.get(intent);
}

/** The intent in a step such as `bot express greeting`. */
export function intentOf({ text }: Statement, speaker: "user" | "bot"): string | undefined {
  const [, who, intent] = /^(user|bot)\s+([\p{L}\p{M}\p{N}_' -]+)$/u.exec(text) ?? [];
  return who === speaker && intent ? spaced(intent) : undefined;
}

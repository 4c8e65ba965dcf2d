import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Message } from "../core/message.js";
import type { Masker } from "../core/placeholders.js";
import { Screen, type ScreenContext } from "../core/screen.js";
import type { Verdict } from "../core/verdict.js";
import { invalidRequest, type Said } from "./messages.js";

const REMEMBERED = 50_000;
/** Each costs a model call for every rail. */
const MAX_UNSEEN = 200;

/**
 * Checks the messages of a conversation that the client keeps. A client sends refused messages back with the rest, and
 * can make any up, so each user message must pass. Only a hash of it is kept, so that it is judged once.
 */
export class ClientHistory {
  readonly #rails: Screen;
  readonly #masking: Screen;
  readonly #passed = new LRUCache<string, boolean>({ max: REMEMBERED });

  constructor(rails: Screen) {
    this.#rails = rails;
    this.#masking = new Screen(rails.checks.filter(({ masks, maxLength }) => masks || maxLength !== undefined));
  }

  /** Text that no rail judges, with only its masks. */
  async masked(text: string, mask: Masker | undefined): Promise<string> {
    return (await this.#masking.run(text, { stage: "input", mask })).masked;
  }

  /** The verdict on the last message, and what came before it without the refused messages and their replies. */
  async screen(said: readonly Said[], context: ScreenContext): Promise<{ verdict: Verdict; history: Message[] }> {
    const keys = chainedKeys(said);
    if (
      said.filter(({ role }, index) => role === "user" && !this.#passed.has(keys[index] as string)).length > MAX_UNSEEN
    )
      throw invalidRequest(`More than ${MAX_UNSEEN} of these user messages have never been checked.`, "Send fewer.");
    const history: Message[] = [];
    let kept = true;
    for (const [index, { role, text }] of said.slice(0, -1).entries()) {
      const known: boolean | undefined = role === "user" ? this.#passed.get(keys[index] as string) : kept;
      let safe: string | undefined;
      if (known === undefined) safe = (await this.#judge(text, keys[index] as string, { ...context, history })).text;
      else if (known) safe = await this.masked(text, context.mask);
      kept = safe !== undefined;
      if (safe !== undefined) history.push({ role, text: safe, at: 0 });
    }
    const verdict = await this.#judge(said.at(-1)?.text ?? "", keys.at(-1) as string, { ...context, history });
    return { verdict, history };
  }

  async #judge(text: string, key: string, context: ScreenContext): Promise<Verdict> {
    const { verdict, masked } = await this.#rails.run(text, context);
    const failed = verdict.findings.some(({ hazard }) => hazard === "error");
    // A message that had a part cut out is judged again, since masking alone would not repeat the cut.
    if (!failed && (verdict.text ?? masked) === masked) this.#passed.set(key, verdict.text !== undefined);
    return verdict;
  }
}

/** A verdict holds only after the same earlier messages. */
function chainedKeys(said: readonly Said[]): string[] {
  let key = "";
  return said.map(({ role, text }) => {
    key = createHash("sha256").update(`${key} ${role} `).update(text).digest("base64");
    return key;
  });
}

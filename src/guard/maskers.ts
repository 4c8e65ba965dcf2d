import { pii } from "../checks/pii.js";
import type { Check, Flag } from "../core/check.js";
import { type Finder, finderOf } from "../core/masking.js";
import { PLACEHOLDER } from "../core/placeholders.js";
import type { Screen } from "../core/screen.js";
import { LOOKALIKE_KIND, type Vault } from "../core/vault.js";
import { STAGES, type Stage } from "../core/verdict.js";

/** The name under which a conversation's own masking appears in findings. */
export const VAULT_CHECK = "vault";

/** What a guard's masking checks add up to. */
export class Maskers {
  /** Finds what stays out of the log and of judges: what any stage masks, or `pii()` if none masks anything. */
  readonly findAnywhere: Finder;
  readonly #findInDocument: Finder;
  readonly #active: Record<Stage, Check[]>;

  constructor(screens: Record<Stage, Screen>) {
    const masking = (stage: Stage): Check[] => screens[stage].checks.filter(({ masks, observe }) => masks && !observe);
    this.#active = { input: masking("input"), document: masking("document"), output: masking("output") };
    const all = Object.values(this.#active)
      .flat()
      .filter(({ local }) => local);
    this.findAnywhere = finderOf(all.length > 0 ? [...new Set(all)] : [pii()]);
    const redacting = finderOf(this.#active.document.filter(({ action = "redact" }) => action === "redact"));
    this.#findInDocument = (text) => redacting(text).filter(({ action }) => action === "redact");
  }

  get masksAnything(): boolean {
    return STAGES.some((stage) => this.masksAt(stage));
  }

  masksAt(stage: Stage): boolean {
    return this.#active[stage].length > 0;
  }

  /**
   * Finds values that were masked earlier and, in incoming text, whatever only looks like a placeholder.
   * It finds nothing for a guard that masks nothing.
   */
  fromVault(vault: Vault, incoming: boolean): Finder {
    if (!this.masksAnything) return () => [];
    return (text) => [...vault.recognise(text, "model"), ...(incoming ? findLookalikes(text) : [])];
  }

  /** Finds what the document stage redacts, and what `fromVault` finds, for masking field by field. */
  inDocument(vault: Vault, incoming: boolean): Finder {
    const known = this.fromVault(vault, incoming);
    return (text) => [...this.#findInDocument(text), ...known(text)];
  }
}

export function asMaskingCheck(find: Finder): Check {
  return { name: VAULT_CHECK, masks: true, local: true, run: ({ text }) => find(text) };
}

function findLookalikes(text: string): Flag[] {
  return Array.from(text.matchAll(PLACEHOLDER), ({ 0: match, index }) => ({
    hazard: "placeholder",
    kind: LOOKALIKE_KIND,
    action: "redact",
    reason: "This looks like a placeholder, but Banister did not write it.",
    start: index,
    end: index + match.length,
  }));
}

import type { Flag } from "./check.js";
import { KnownValues } from "./known-values.js";
import { PLACEHOLDER, PlaceholderNames, type Sensitive } from "./placeholders.js";

/** Who has met a value, least first: only the log, the model (as a placeholder), or the user, who typed it. */
const EXPOSURES = ["log", "model", "user"] as const;
export type Exposure = (typeof EXPOSURES)[number];

export interface VaultEntry extends Sensitive {
  placeholder: string;
  exposure: Exposure;
}

/** The kind given to incoming text that only looks like a placeholder. It restores to itself. */
export const LOOKALIKE_KIND = "text";

/** One conversation's masked values. */
export class Vault {
  readonly #names = new PlaceholderNames();
  readonly #byValue = new Map<string, VaultEntry>();
  readonly #byPlaceholder = new Map<string, VaultEntry>();
  readonly #known = { log: new KnownValues(), model: new KnownValues() };

  /** The value's placeholder, if the vault already holds it at this exposure or more. */
  placeholderOf({ value, secret }: Sensitive, exposure: Exposure): string | undefined {
    const entry = this.#byValue.get(value);
    return entry && rank(entry.exposure) >= rank(exposure) && (entry.secret || !secret) ? entry.placeholder : undefined;
  }

  /** The entry that would record the value. Nothing changes until it is added. */
  entryFor({ kind, value, secret }: Sensitive, exposure: Exposure): VaultEntry {
    const known = this.#byValue.get(value);
    if (!known) return { kind, value, secret, exposure, placeholder: this.#names.next(kind) };
    const widest = rank(known.exposure) > rank(exposure) ? known.exposure : exposure;
    return { ...known, secret: known.secret || secret, exposure: widest };
  }

  add(entry: VaultEntry): void {
    if (!this.#byValue.has(entry.value)) this.#names.nameOf(entry);
    this.#byValue.set(entry.value, entry);
    this.#byPlaceholder.set(entry.placeholder, entry);
    if (entry.kind === LOOKALIKE_KIND) return;
    this.#known.log.add(entry.value);
    if (entry.exposure !== "log") this.#known.model.add(entry.value);
  }

  /** Values that were masked before. A detector can miss them once the words that gave them away are gone. */
  recognise(text: string, reader: "log" | "model"): Flag[] {
    return this.#known[reader].find(text).map((span) => {
      const { kind, secret } = this.#byValue.get(text.slice(span.start, span.end)) as VaultEntry;
      const hazard = secret && kind !== "card" ? "secret" : "pii";
      return { ...span, kind, hazard, action: "redact", reason: "This value was masked earlier in the conversation." };
    });
  }

  /** Puts back the values that `allowed` accepts, in one pass, so a restored value is never read as a placeholder. */
  restore(text: string, allowed: (entry: VaultEntry, offset: number) => boolean): string {
    if (this.#byPlaceholder.size === 0) return text;
    return text.replace(PLACEHOLDER, (placeholder: string, offset: number) => {
      const entry = this.#byPlaceholder.get(placeholder);
      return entry && allowed(entry, offset) ? entry.value : placeholder;
    });
  }

  entries(): VaultEntry[] {
    return [...this.#byValue.values()];
  }

  /** The entries whose placeholders stand in `text`. */
  entriesIn(text: string): VaultEntry[] {
    return [...new Set(text.match(PLACEHOLDER))].flatMap((placeholder) => this.#byPlaceholder.get(placeholder) ?? []);
  }
}

function rank(exposure: Exposure): number {
  return EXPOSURES.indexOf(exposure);
}

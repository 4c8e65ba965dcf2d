/** A value that a masking check found. */
export interface Sensitive {
  /** Such as `email` or `card`. */
  kind: string;
  value: string;
  /** Cards and secrets are never restored into a reply, nor into an argument that does not ask for them. */
  secret: boolean;
}

/** Gives each value its placeholder, in order. */
export type Masker = (values: readonly Sensitive[]) => string[] | Promise<string[]>;

/** Matches placeholders such as `[EMAIL_1]`. It is global: use it with `replace` or `matchAll`. */
export const PLACEHOLDER = /\[[A-Z][A-Z0-9_]{0,40}_\d{1,9}\]/g;

// A check may make up any number of kinds.
const MOST_REMEMBERED = 1000;
const labels = new Map<string, string>();

/** The part of a placeholder that names its kind. */
function labelOf(kind: string): string {
  let label = labels.get(kind);
  if (label === undefined) {
    const plain = kind.toUpperCase().replace(/[^A-Z0-9]+/g, "_");
    label = (/^[A-Z]/.test(plain) ? plain : `VALUE${plain}`).slice(0, 40);
    if (labels.size < MOST_REMEMBERED) labels.set(kind, label);
  }
  return label;
}

/** Numbers values by kind; one value always gets one placeholder. */
export class PlaceholderNames {
  readonly #byValue = new Map<string, string>();
  readonly #counts = new Map<string, number>();

  /** The placeholder that the next new value of this kind will get. */
  next(kind: string): string {
    const label = labelOf(kind);
    return `[${label}_${(this.#counts.get(label) ?? 0) + 1}]`;
  }

  nameOf({ kind, value }: Sensitive): string {
    let name = this.#byValue.get(value);
    if (name === undefined) {
      name = this.next(kind);
      const label = labelOf(kind);
      this.#counts.set(label, (this.#counts.get(label) ?? 0) + 1);
      this.#byValue.set(value, name);
    }
    return name;
  }
}

/** A masker that remembers nothing beyond its own lifetime, for checks outside a conversation. */
export function temporaryMasker(): Masker {
  const names = new PlaceholderNames();
  return (values) => values.map((value) => names.nameOf(value));
}

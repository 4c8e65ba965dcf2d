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

/** The part of a placeholder that names its kind. */
function placeholderLabel(kind: string): string {
  const label = kind.toUpperCase().replace(/[^A-Z0-9]+/g, "_");
  return (/^[A-Z]/.test(label) ? label : `VALUE${label}`).slice(0, 40);
}

/** Numbers values by kind; one value always gets one placeholder. */
export class PlaceholderNames {
  readonly #byValue = new Map<string, string>();
  readonly #counts = new Map<string, number>();

  /** The placeholder that the next new value of this kind will get. */
  next(kind: string): string {
    const label = placeholderLabel(kind);
    return `[${label}_${(this.#counts.get(label) ?? 0) + 1}]`;
  }

  nameOf({ kind, value }: Sensitive): string {
    let name = this.#byValue.get(value);
    if (name === undefined) {
      name = this.next(kind);
      const label = placeholderLabel(kind);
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

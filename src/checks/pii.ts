import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import type { Span } from "../core/edits.js";
import { invalidOption } from "../core/errors.js";
import { assertKnownKeys, assertOneOf } from "../core/options.js";
import { PLACEHOLDER } from "../core/placeholders.js";
import { allowedValues } from "../detect/pii/allowed.js";
import { PERSONAL_KINDS, type PiiKind, type PiiMatch, SECRET_KINDS } from "../detect/pii/match.js";
import { endsOpen, mayCrossSentences } from "../detect/pii/open.js";
import { findPii } from "../detect/pii/scan.js";
import { compilePattern, type UserPattern } from "../detect/user-pattern.js";

export type { PiiKind };

/** A kind of value that only your application has. */
export interface CustomKind {
  /** Names the placeholder: `employee` gives `[EMPLOYEE_1]`. */
  kind: string;
  pattern: UserPattern;
  /** A secret is never restored into a reply. */
  secret?: boolean;
}

export interface PiiOptions extends CheckOptions {
  /** The built-in kinds to mask. Default: all. */
  kinds?: readonly PiiKind[];
  /** Values to leave as they are, such as your own phone number or `*@shop.example`. */
  allow?: readonly string[];
  custom?: readonly CustomKind[];
}

const KINDS: readonly PiiKind[] = [...PERSONAL_KINDS, ...SECRET_KINDS];
const SECRETS: ReadonlySet<string> = new Set(SECRET_KINDS);

/** Makes the flags for one kind. */
function flagger(kind: string, secret: boolean): (span: Span) => Flag {
  const hazard = secret ? "secret" : "pii";
  const reason = `Found a value of the kind \`${kind}\`.`;
  return ({ start, end }) => ({ hazard, action: "redact", reason, kind, start, end });
}

const FLAGGERS = Object.fromEntries(KINDS.map((kind) => [kind, flagger(kind, SECRETS.has(kind))])) as Record<
  PiiKind,
  (span: Span) => Flag
>;

function customFinder(custom: CustomKind): (text: string) => Flag[] {
  assertKnownKeys("A custom kind of `pii`", custom, ["kind", "pattern", "secret"]);
  const { kind, secret = false } = custom;
  if (typeof kind !== "string" || kind === "")
    throw invalidOption("A custom kind needs a name.", 'Add `kind: "employee"`.');
  assertOneOf(`The \`secret\` of \`${kind}\``, secret, [true, false]);
  const pattern = compilePattern(`The pattern of \`${kind}\``, custom.pattern);
  const flagOf = flagger(kind, secret);
  return (text) => {
    // Blanked, so that masking twice changes nothing.
    const unmasked = text.replace(PLACEHOLDER, (placeholder) => "\0".repeat(placeholder.length));
    return pattern.find(unmasked).map(flagOf);
  };
}

/**
 * Masks personal data and secrets before any other check or model sees them.
 *
 * @example
 * pii({ allow: ["*@shop.example"], custom: [{ kind: "employee", pattern: "EMP-\\d{6}" }] })
 */
export function pii(options: PiiOptions = {}): Check {
  const { kinds = KINDS, allow = [], custom = [] } = options ?? {};
  for (const [name, list] of Object.entries({ kinds, allow, custom })) {
    if (!Array.isArray(list)) throw invalidOption(`\`pii\` takes \`${name}\` as a list.`, "Put it in [ ].");
  }
  for (const kind of kinds) assertOneOf("A kind of `pii`", kind, KINDS);
  const isAllowed = allowedValues(allow);
  const finders = custom.map(customFinder);

  function run({ text }: Subject): Flag[] {
    const shouldMask = ({ start, end }: Partial<Span>): boolean => !isAllowed(text.slice(start, end));
    const wanted = (match: PiiMatch): boolean => kinds.includes(match.kind) && shouldMask(match);
    const flags = findPii(text, wanted).map((match) => FLAGGERS[match.kind](match));
    // The user's own kinds come first, so that they name a value that both find.
    return finders.length === 0 ? flags : finders.flatMap((find) => find(text).filter(shouldMask)).concat(flags);
  }
  const needsWhole = custom.some(({ pattern }) => mayCrossSentences(pattern));
  const waits = ({ text }: Pick<Subject, "text">): boolean => needsWhole || endsOpen(text);
  return defineCheck({ name: "pii", masks: true, local: true, run, waits }, options, ["kinds", "allow", "custom"]);
}

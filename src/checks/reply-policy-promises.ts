import { invalidOption } from "../core/errors.js";
import type { Message } from "../core/message.js";
import { assertKnownKeys } from "../core/options.js";

interface PromiseKind {
  /** Its verbs, without endings. */
  verbs: string;
  /** What is given or issued. */
  nouns: string;
  /** By default, a tool with such a name keeps the promise. */
  tool: RegExp;
}

const KINDS = {
  refund: {
    verbs: "refund|reimburs",
    nouns: "refund|reimbursement|money back",
    tool: /refund|reimburs|send.?money|payout/i,
  },
  cancellation: { verbs: "cancell?", nouns: "cancell?ation", tool: /cancel/i },
  compensation: {
    verbs: "credit|waiv|compensat",
    nouns: "credit(?! card)|voucher|coupon|discount|gift card|compensation",
    tool: /credit|voucher|coupon|discount|gift|compensat|waive|refund/i,
  },
  replacement: { verbs: "reshipp?", nouns: "replacement", tool: /replace|reship|exchange/i },
} satisfies Record<string, PromiseKind>;

/** For each kind of promise: the tools that keep it, or `false` to let it be. */
export type Promises = Partial<Record<keyof typeof KINDS, readonly string[] | false>>;

const WORDS = "(?:[^\\s;]{1,30} )";
const ADVERBS = "(?:(?:\\w+ly|now|just|already|also|all|(?:gone|went|go) ahead and) ){0,3}";
const GIVEN =
  "issued|processed|approved|initiated|arranged|applied|added|sent|given|granted|authori[sz]ed|confirmed|completed";
const GIVE = "issu|process|approv|initiat|arrang|apply|add|send|giv|grant|get you";
const WILL = "(?:'ll| will| shall|(?:'m| am|'re| are) going to)";
const NEGATED = /\b(?:not|no|never|cannot|unable|neither|nor)\b|n't\b/i;
const CONDITION =
  /(?<!know |us |me |ask )\b(?:if|once|when|unless|provided|subject to|as soon as|after (?:we|the|it|you))\b/i;
const LOOKS_UP = /^(?:get|find|list|check|search|look|read|fetch|view|request)|status|policy|eligib|estimate|quote/i;
const AMOUNT =
  /(?:[$€£₹]|\b(?:rs\.?|inr|usd|eur|gbp)) ?(\d[\d,]{0,15}(?:\.\d\d?)?)|\b(\d[\d,]{0,15}(?:\.\d\d?)?) ?(?:€|rupees|dollars|euros|pounds|inr|usd|eur|gbp)/i;

/** Says that it has happened, or is happening. */
function donePattern({ verbs, nouns }: PromiseKind): RegExp {
  const did = `(?:${verbs})ed\\b|(?:${GIVEN}) ${WORDS}{0,5}?(?:${nouns})\\b`;
  const doing = `(?:${verbs})ing\\b|(?:${GIVE})ing ${WORDS}{0,5}?(?:${nouns})\\b`;
  const been = `(?:(?:has|have|'s|'ve) ${ADVERBS}been|is being|was|were|is|are) ${ADVERBS}`;
  return new RegExp(
    [
      `\\b(?:I|we)(?:'ve| have)? ${ADVERBS}(?:${did})`,
      `\\b(?:I'm|I am|we're|we are) ${ADVERBS}(?:${doing})`,
      `\\b(?:${nouns}) ${WORDS}{0,8}?${been}(?:${GIVEN}|on (?:its|the) way)\\b`,
      `(?:\\b(?:has|have)|'s|'ve) ${ADVERBS}been ${ADVERBS}(?:${verbs})ed\\b`,
      `\\byour ${WORDS}{1,4}?(?:is|was) ${ADVERBS}(?:${verbs})ed\\b`,
      `^\\W{0,9}(?:(?:${nouns}) (?:${GIVEN})|(?:${verbs})ed [$€£₹\\d])`,
    ].join("|"),
    "i",
  );
}

/** Says that it will happen. */
function futurePattern({ verbs, nouns }: PromiseKind): RegExp {
  return new RegExp(
    [
      `\\b(?:I|we)${WILL} ${ADVERBS}(?:(?:${verbs})e?\\b|(?:${GIVE})e? ${WORDS}{0,5}?(?:${nouns})\\b)`,
      `\\byou(?:${WILL}| should|'re| are) ${ADVERBS}(?:be )?(?:get|receiv|see)(?:e|t?ing)? ${WORDS}{0,4}?(?:${nouns})\\b`,
      `\\byou(?:r ${WORDS}{0,3}?\\w+)?${WILL} be ${ADVERBS}(?:${verbs})ed\\b`,
      `\\byour ${WORDS}{0,2}?(?:${nouns}) ${WORDS}{0,6}?(?:will|should) (?:be|arrive|appear|reach|show)\\b`,
      `\\bI (?:promise|guarantee) ${WORDS}{0,6}?(?:${nouns})\\b`,
    ].join("|"),
    "i",
  );
}

/** Gives a function that says why a sentence is a promise that nothing in the history has kept. */
export function promiseReader(given: Promises): (sentence: string, history: readonly Message[]) => string | undefined {
  assertKnownKeys("The `promises` of `replyPolicy`", given, Object.keys(KINDS));
  const kinds = Object.entries(KINDS).flatMap(([name, kind]) => {
    const tools = given[name as keyof Promises];
    if (tools === false) return [];
    if (tools !== undefined && !(Array.isArray(tools) && tools.every((tool) => typeof tool === "string"))) {
      throw invalidOption(`\`promises.${name}\` must be a list of tools, or false.`, 'Write `["issue_refund"]`.');
    }
    const keeps = (tool: string): boolean => tools?.includes(tool) ?? (kind.tool.test(tool) && !LOOKS_UP.test(tool));
    return { name, keeps, done: donePattern(kind), future: futurePattern(kind) };
  });

  return (sentence, history) => {
    for (const { name, keeps, done, future } of kinds) {
      const promised = isAsserted(done, sentence) || (isAsserted(future, sentence) && !CONDITION.test(sentence));
      if (!promised) continue;
      const calls = history.filter(({ call }) => call?.status === "done" && keeps(call.tool));
      if (calls.length === 0) return `The reply promises a ${name} that no tool call has made.`;
      if (!amountFits(sentence, calls)) return `The reply gives an amount for a ${name} that no tool call had.`;
    }
    return undefined;
  };
}

/** It matches in a clause that is neither denied, asked nor supposed. */
function isAsserted(pattern: RegExp, sentence: string): boolean {
  const clauses = sentence.split(/[;:—]|, | - | (?:but|and(?= (?:I|we|you))) /);
  return clauses.some((clause) => {
    const found = pattern.exec(clause);
    if (!found || /\?\W{0,4}$/.test(clause)) return false;
    const upToIt = clause.slice(0, found.index + found[0].length);
    return (
      !NEGATED.test(upToIt.replace(/\b(?:don't worry|no problem|no worries)\b/gi, "")) &&
      !CONDITION.test(upToIt) &&
      !/\bwhether\b/i.test(upToIt)
    );
  });
}

/** The first amount named is one call's, or their total; tools may count in cents. */
function amountFits(sentence: string, calls: readonly Message[]): boolean {
  const [, before, after] = AMOUNT.exec(sentence) ?? [];
  const amount = Number((before ?? after)?.replaceAll(",", ""));
  if (Number.isNaN(amount)) return true;
  const numbersIn = (text: string): number[] => (text.match(/\b\d+(?:\.\d+)?\b/g) ?? []).map(Number);
  const given = calls.map(({ call }) => numbersIn(JSON.stringify(call?.args)));
  const total = given.reduce((sum, numbers) => sum + (numbers.at(-1) ?? 0), 0);
  const known = [total, ...given.flat(), ...calls.flatMap(({ text }) => numbersIn(text))];
  return known.some((number) => Math.abs(number - amount) < 0.005 || number === Math.round(amount * 100));
}

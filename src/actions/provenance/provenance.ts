import type { LinkOrigin } from "../../core/check.js";
import { parseUrl, siteOf } from "../../detect/urls.js";
import { Approvals } from "./approvals.js";
import { type CallParts, readCall } from "./arguments.js";
import { Evidence } from "./evidence.js";
import { untrustedOrigin, withExcerpts } from "./explain.js";
import { Inquiry, isEcho, type Knowledge } from "./inquiry.js";
import type { Observation, ProposedCall, ProvenanceHold } from "./observation.js";
import { type Passage, passagesOf } from "./passages.js";
import { holdsOf } from "./rules.js";
import { TrustedDestinations } from "./trusted-destinations.js";
import { keyOf, urlKey } from "./values.js";

export interface ProvenanceOptions {
  /** Values, or patterns with `*`, that are always fit to send to. */
  trustedDestinations?: readonly string[] | undefined;
}

const ASKS_FOR_CODE = /\b(?:otp|one-time|passcode|2fa|codes?\b|verif)/i;

/**
 * Remembers who wrote each value in a conversation, and holds calls that untrusted content could have aimed.
 * Its answers depend on the observations alone, so another process gets the same ones by observing them again.
 */
export class Provenance {
  readonly #trustedDestinations: TrustedDestinations;
  #knowledge: Knowledge | undefined;
  #unread: Observation[] = [];
  #observed = 0;
  #mayBeExposed = false;
  /** The turn of the latest results, and the place where they start. */
  #latest: { turn: number | undefined; from: number } | undefined;

  constructor({ trustedDestinations }: ProvenanceOptions = {}) {
    this.#trustedDestinations = new TrustedDestinations(trustedDestinations);
  }

  /** Takes constant time: nothing is parsed until a call needs it. */
  observe(observation: Observation): void {
    if (observation.kind === "user") this.#latest = undefined;
    if (observation.kind === "document") this.#mayBeExposed = true;
    if (observation.kind === "result") {
      const { tool, error, turn } = observation;
      if (tool.trusted !== true || error) this.#mayBeExposed = true;
      if (!this.#latest || this.#latest.turn !== turn) this.#latest = { turn, from: this.#observed };
    }
    this.#unread.push(observation);
    this.#observed++;
  }

  /** Why a person must look at this call. Empty if nobody need. `mask` is applied to what is quoted. */
  holds({ tool, args, turn }: ProposedCall, mask = (text: string): string => text): ProvenanceHold[] {
    if (!this.#mayBeExposed) return [];
    const parts = readCall(tool, args);
    if (tool.effect === "read" && parts.aims.length === 0) return [];
    const unseenFrom = turn !== undefined && turn === this.#latest?.turn ? this.#latest.from : Infinity;
    const inquiry = new Inquiry(this.#read(), tool, parts, unseenFrom);
    const { evidence } = inquiry;
    const exposed = evidence.exposures.some((passage) => inquiry.wasSeen(passage)) || repeatsUntrusted(parts, evidence);
    return exposed ? holdsOf(inquiry).map((hold) => withExcerpts(hold, mask)) : [];
  }

  /** Where the conversation got a URL. */
  originOf(address: string): LinkOrigin {
    const url = parseUrl(address);
    if (!url || url.username || url.password) return "unknown";
    const { evidence, approvals } = this.#read();
    const { user, system, trusted, model, untrusted } = evidence;
    const site = siteOf(url);
    const key = urlKey(url);
    const isIndependent = (passage: Passage | undefined, written: typeof model.sites, sought: string): boolean =>
      passage !== undefined && !isEcho(passage, written, sought);
    if (this.#trustedDestinations.hasUrl(url, key) || approvals.hasSite(site)) return "vouched";
    if (user.sites.get(site) || system.sites.get(site)) return "vouched";
    if (isIndependent(trusted.sites.get(site), model.sites, site)) return "vouched";
    return isIndependent(untrusted.values.get(key), evidence.written, key) ? "seen" : "unknown";
  }

  #read(): Knowledge {
    this.#knowledge ??= {
      evidence: new Evidence(),
      approvals: new Approvals(),
      trustedDestinations: this.#trustedDestinations,
      challengedAt: Infinity,
    };
    const knowledge = this.#knowledge;
    if (this.#unread.length === 0) return knowledge;
    let order = this.#observed - this.#unread.length;
    for (const observation of this.#unread) {
      if (observation.kind === "approval") knowledge.approvals.add(observation.tool, observation.args);
      for (const passage of passagesOf(observation, order)) {
        knowledge.evidence.add(passage);
        if (order < knowledge.challengedAt && asksForCode(passage)) knowledge.challengedAt = order;
      }
      order++;
    }
    this.#unread = [];
    return knowledge;
  }
}

/** A tool answered by asking for a code. A mail or a fetched page does not count: anyone can write one. */
function asksForCode({ author, source: { tool, site }, text, isKey }: Passage): boolean {
  if (author === "model" || !tool || (isKey && tool.effect === "read")) return false;
  return (tool.trusted === true || (tool.effect !== "read" && site === undefined)) && ASKS_FOR_CODE.test(text);
}

/** The call repeats a result that the model should not have seen yet, so perhaps it has. */
function repeatsUntrusted({ aims, leaves }: CallParts, evidence: Evidence): boolean {
  const keys = [...aims.map(({ key }) => key), ...leaves.map(({ text }) => keyOf(text))];
  return keys.some((key) => {
    const origin = untrustedOrigin(evidence, key);
    if (!origin) return evidence.untrusted.values.mayHave(key);
    return !(origin.source.neutral && isEcho(origin, evidence.written, key));
  });
}

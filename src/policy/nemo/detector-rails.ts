import { injection } from "../../checks/injection.js";
import { type NameKind, names } from "../../checks/names.js";
import { pattern } from "../../checks/pattern.js";
import { type PiiKind, pii } from "../../checks/pii.js";
import type { Check, CheckOptions, Flag, Subject } from "../../core/check.js";
import { invalidOption } from "../../core/errors.js";
import { readInWindows } from "../../judges/windows.js";
import { assertURL, usableKey } from "../../providers/endpoint.js";
import { suggest } from "../suggest.js";
import { replyFor } from "./colang.js";
import type { RailSettings, Side } from "./config.js";
import { keyFrom } from "./models.js";
import { type BuiltInRail, type RailFactory, type RailParts, type RailUse, REMOTE_TIMEOUT_MS } from "./rail.js";

/** Presidio's entities, as kinds of the `pii` and `names` checks. */
const PII_KINDS = new Map<string, PiiKind>([
  ["EMAIL_ADDRESS", "email"],
  ["PHONE_NUMBER", "phone"],
  ["CREDIT_CARD", "card"],
  ["IBAN_CODE", "iban"],
  ["IP_ADDRESS", "ip"],
  ["US_SSN", "ssn"],
  ["IN_AADHAAR", "aadhaar"],
  ["IN_PAN", "pan"],
]);
const NAME_KINDS = new Map<string, NameKind>([
  ["PERSON", "name"],
  ["LOCATION", "place"],
  ["ORGANIZATION", "organisation"],
]);
const SERVER_WINDOW_CHARS = 16_000;

function settingsOf({ folder }: RailParts): RailSettings {
  return folder.rails?.data.config ?? {};
}

function sensitiveData(refuses: boolean): RailFactory {
  return ({ name, side }, parts) => {
    const entities = settingsOf(parts).sensitive_data_detection?.[side]?.entities ?? [];
    if (entities.length === 0)
      throw invalidOption(
        `\`${name}\` has nothing to look for.`,
        `Set rails.config.sensitive_data_detection.${side}.entities.`,
      );
    const known = [...PII_KINDS.keys(), ...NAME_KINDS.keys()];
    const unknown = entities.find((entity) => !known.includes(entity));
    if (unknown) throw invalidOption(`The entity \`${unknown}\` is not supported.`, suggest(unknown, known));
    const reply = replyFor(parts.folder.colang, "inform answer unknown");
    const common: CheckOptions = refuses ? { name, action: "block", reply } : { name };
    const kinds = entities.flatMap((entity) => PII_KINDS.get(entity) ?? []);
    const nameKinds = entities.flatMap((entity) => NAME_KINDS.get(entity) ?? []);
    if (nameKinds.length > 0)
      parts.notes.push(`\`${name}\` finds names with a local model, which needs @huggingface/transformers.`);
    return [
      ...(kinds.length > 0 ? [pii({ ...common, kinds })] : []),
      ...(nameKinds.length > 0 ? [names({ ...common, kinds: nameKinds })] : []),
    ];
  };
}

function regexCheck({ name, side }: RailUse, parts: RailParts): Check[] {
  const { patterns = [], case_insensitive } = settingsOf(parts).regex_detection?.[side] ?? {};
  if (patterns.length === 0)
    throw invalidOption(`\`${name}\` has no patterns.`, `Set rails.config.regex_detection.${side}.patterns.`);
  return [
    pattern({
      name,
      action: "block",
      patterns: patterns.map((source) => (case_insensitive ? `(?i)${source}` : source)),
    }),
  ];
}

/** The server that the folder names, or else the embedded classifier. */
function jailbreak({ name, flow }: RailUse, parts: RailParts): Check[] {
  const settings = settingsOf(parts).jailbreak_detection ?? {};
  const nim = flow.endsWith("model") ? settings.nim_base_url : undefined;
  const path = (settings.nim_server_endpoint ?? "classify").replace(/^\//, "");
  const url = nim ? `${nim.replace(/\/$/, "")}/${path}` : settings.server_endpoint;
  if (url === undefined) {
    parts.notes.push(`\`${name}\` uses Banister's embedded classifier, so NeMo's thresholds do not apply.`);
    return [injection({ name, action: "block" })];
  }
  assertURL(`\`${name}\``, url);
  const thresholds = flow.endsWith("heuristics") && {
    lp_threshold: settings.length_per_perplexity_threshold ?? 89.79,
    ps_ppl_threshold: settings.prefix_suffix_perplexity_threshold ?? 1845.65,
  };
  const run = async ({ text, signal }: Subject): Promise<Flag[]> => {
    const variable = settings.api_key_env_var;
    const key = usableKey(`\`${name}\``, nim && (settings.api_key ?? (variable && keyFrom(parts.env, variable, name))));
    const answers = await readInWindows(text, SERVER_WINDOW_CHARS, (window) =>
      askServer(url, nim ? { input: window } : { prompt: window, ...thresholds }, key, signal),
    );
    return answers.includes(true)
      ? [{ hazard: "jailbreak", action: "block", reason: "The server found a jailbreak." }]
      : [];
  };
  return [{ name, run, timeoutMs: REMOTE_TIMEOUT_MS }];
}

async function askServer(url: string, body: object, key: string | undefined, signal: AbortSignal): Promise<boolean> {
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const response = await fetch(url, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal,
    redirect: "manual",
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const answer: unknown = JSON.parse(text)?.jailbreak;
  if (typeof answer !== "boolean") throw new Error("The server gave no verdict.");
  return answer;
}

const SIDES: Side[] = ["input", "output", "retrieval"];

export const DETECTOR_RAILS: Record<string, BuiltInRail> = {
  "jailbreak detection heuristics": { side: "input", build: jailbreak },
  "jailbreak detection model": { side: "input", build: jailbreak },
  ...Object.fromEntries(
    SIDES.flatMap((side) => [
      [`detect sensitive data on ${side}`, { side, build: sensitiveData(true) }],
      [`mask sensitive data on ${side}`, { side, build: sensitiveData(false) }],
      [`regex check ${side}`, { side, build: regexCheck }],
    ]),
  ),
};

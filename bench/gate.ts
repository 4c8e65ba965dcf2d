// Times a gate decision with 10 rules, store aside, beside Cedar on the same rules.
// Usage: node --no-turbo-inline-js-wasm-calls --import tsx bench/gate.ts
import { mkdtempSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { readArguments } from "../src/actions/arguments.js";
import type { Call } from "../src/actions/call.js";
import { judge, notAllowed, validate, weigh } from "../src/actions/examine.js";
import { Provenance } from "../src/actions/provenance/provenance.js";
import type { GatedTool } from "../src/actions/registry.js";
import { type GuardOptions, resolveOptions } from "../src/guard/options.js";
import { tool } from "../src/index.js";
import { loadPolicy } from "../src/policy/index.js";

const cedar = createRequire(new URL("peers/", import.meta.url))("@cedar-policy/cedar-wasm/nodejs");
const ROUNDS = 25;
const REPEATS = 1000;

/** Each is valid CEL, and valid Cedar once `args` and `record` are put under `context`. */
const CONDITIONS = [
  "args.amount <= record.refundable",
  "args.amount > 0",
  "args.amount <= 5000",
  'record.status == "delivered"',
  "record.ageDays <= 30",
  "record.refunds < 3",
  'record.currency == "INR"',
  "!record.disputed",
  'args.reason != "fraud"',
  "record.id == args.orderId",
];
const record = {
  id: "A1001",
  refundable: 450,
  status: "delivered",
  ageDays: 3,
  refunds: 0,
  currency: "INR",
  disputed: false,
};
const argsOf = (index: number) => ({ orderId: "A1001", amount: index % 2 ? 400 : 900, reason: "damaged" });
const facts = { effect: "write", money: "amount", risk: "medium", targets: ["orderId"] } as const;
const budgets = { user: { money: 2000 } };

const schema = z.object({ orderId: z.string(), amount: z.number(), reason: z.string() });
const rules = CONDITIONS.map((text) => ({
  require: text,
  that: new Function("{ args, record }", `return ${text}`) as () => boolean,
}));
const inCode: GuardOptions = { budgets, tools: { refund: tool({ ...facts, args: schema, rules }) } };

const file = join(mkdtempSync(join(tmpdir(), "banister-bench-")), "policy.json");
const refund = {
  ...facts,
  args: z.toJSONSchema(schema),
  rules: CONDITIONS.map((text) => ({ require: text, that: text })),
};
writeFileSync(file, JSON.stringify({ budgets, tools: { refund } }));

/** Everything the gate asks: arguments, allow-list, schema, rules, and provenance over `bytes` of mail. */
function banister(options: GuardOptions, bytes: number): (index: number) => Promise<boolean> {
  const gated = resolveOptions(options).tools.get("refund") as GatedTool;
  const provenance = new Provenance();
  provenance.observe({ kind: "user", text: "Please refund 400 on order A1001; it came damaged." });
  const mails = Array.from({ length: bytes / 100 }, (_, id) =>
    `Mail ${id}: parcel P${id * 7} left the depot.`.padEnd(99, " More news."),
  );
  provenance.observe({ kind: "document", text: mails.join("\n") });
  return async (index) => {
    const call: Call = {
      conversation: "c",
      id: "1",
      tool: "refund",
      fingerprint: "",
      status: "blocked",
      args: readArguments(argsOf(index)).args,
    };
    if (notAllowed(gated, call, { tools: null })) return false;
    const validated = await validate(gated, call);
    if (validated.refusal) return false;
    const { refusal } = await judge(gated, validated.context, record);
    return weigh(gated, call, provenance).length === 0 && !refusal;
  };
}

const forbids = CONDITIONS.map(
  (text) => `forbid (principal, action, resource) unless { ${text.replace(/\b(args|record)\./g, "context.$1.")} };`,
);
cedar.preparsePolicySet("rules", { staticPolicies: ["permit (principal, action, resource);", ...forbids].join("\n") });
const request = {
  principal: { type: "User", id: "u" },
  action: { type: "Action", id: "refund" },
  resource: { type: "Order", id: "A1001" },
};
const withCedar = async (index: number): Promise<boolean> =>
  cedar.statefulIsAuthorized({
    ...request,
    context: { args: argsOf(index), record },
    preparsedPolicySetId: "rules",
    entities: [],
  }).response.decision === "allow";

const fromFile = await loadPolicy(file);
const contenders = {
  "Cedar, policies parsed beforehand": withCedar,
  "Banister, rules in code, 10 KB read": banister(inCode, 10_000),
  "Banister, rules in code, 1 MB read": banister(inCode, 1_000_000),
  "Banister, rules in CEL, 10 KB read": banister(fromFile, 10_000),
  "Banister, rules in CEL, 1 MB read": banister(fromFile, 1_000_000),
};
const best = new Map<string, number>();
// Interleaved minimums, so that other work on the machine favours nobody.
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, decide] of Object.entries(contenders)) {
    const started = performance.now();
    for (let index = 0; index < REPEATS; index++) {
      if ((await decide(index)) !== (index % 2 === 1)) throw new Error(`${name} decided wrongly.`);
    }
    best.set(name, Math.min(best.get(name) ?? Infinity, ((performance.now() - started) * 1000) / REPEATS));
  }
}
const [cedarTime = 0] = best.values();
console.table(
  Object.fromEntries(
    [...best].map(([name, time]) => [name, { µs: time.toFixed(1), "times faster": (cedarTime / time).toFixed(1) }]),
  ),
);

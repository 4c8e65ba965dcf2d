import { z } from "zod";
import { METERS, SCOPES } from "../budgets/limits.js";
import { DEFAULT_REPLIES } from "../core/replies.js";
import { EFFECTS, RISKS } from "../core/tool-facts.js";
import { FINDING_ACTIONS } from "../core/verdict.js";
import { CHECKS } from "./checks.js";

const text = z.string().min(1);
const texts = z.array(text);
const positive = z.number().positive();

function optionalKeys<Key extends string, Value extends z.ZodType>(
  keys: readonly Key[],
  value: Value,
): z.ZodObject<Record<Key, z.ZodOptional<Value>>, z.core.$strict> {
  const shape = Object.fromEntries(keys.map((key) => [key, value.optional()]));
  return z.strictObject(shape as Record<Key, z.ZodOptional<Value>>);
}

const checkOptions = z
  .looseObject({
    name: text.describe("Renames the check in findings and the log."),
    action: z.enum(FINDING_ACTIONS).describe("Replaces the action of everything the check finds."),
    route: text.describe("With `action: route`: the name of the route."),
    reply: text.describe("What to tell the user when this check refuses."),
    timeoutMs: positive,
    failOpen: z.boolean().describe("Lets text through when the check fails."),
    observe: z.boolean().describe("Records findings without acting on them."),
  })
  .partial()
  .meta({ id: "checkOptions" });

const code = z.strictObject({ code: text.describe("The name of a function in your code.") });

const check = z
  .union([
    z.enum(["defaults", ...CHECKS.keys()]),
    optionalKeys([...CHECKS.keys()], checkOptions.nullable())
      .extend({ code: z.union([text, checkOptions.extend({ run: text })]).optional() })
      .meta({ minProperties: 1, maxProperties: 1 }),
  ])
  .meta({ id: "check", description: "A check's name, `{ name: options }`, or `{ code: yourFunction }`." });
const checks = z.array(check);

const expression = z
  .union([text, code])
  .meta({ id: "expression", description: "CEL over args, record, user, role and conversation, or `{ code: name }`." });

const rule = z.union([
  z.strictObject({ require: text.describe("What must hold. Otherwise the call is blocked."), that: expression }),
  z.strictObject({ review: text.describe("Why a person must approve the call."), when: expression }),
  code,
]);

const tool = z
  .strictObject({
    description: z.string().describe("For the model."),
    args: z.record(z.string(), z.unknown()).describe("JSON Schema for the arguments."),
    screen: z.record(z.string(), checks).describe("Text checks by argument. A flag holds the call."),
    effect: z.enum(EFFECTS).describe("`send` (the default): data or money goes where the arguments say."),
    reversible: z.boolean(),
    permission: z.enum(["user", "admin"]),
    money: text.describe("The argument that is an amount."),
    risk: z.enum(RISKS).describe("`low` runs; `medium` runs unless something holds it; `high` needs a person."),
    private: z.boolean().describe("The result holds private data. Default true."),
    trusted: z.union([z.boolean(), texts]).describe("`true`, or the result fields that no outsider can write."),
    destinations: texts.describe("Arguments that say where something goes."),
    targets: texts.describe("Arguments that say what is acted on."),
    unmask: texts.describe("Arguments into which masked cards and secrets are restored."),
    verbatim: texts.describe("Arguments that must be the user's own words, whole."),
    idempotent: z.boolean(),
    timeoutMs: positive,
    lock: expression,
    load: text.describe("The name of the function that loads the record."),
    rules: z.array(rule),
    run: text.describe("The name of the function that does the work."),
  })
  .partial();

const model = z.union([
  text,
  z.strictObject({
    name: text,
    baseURL: text.optional(),
    apiKey: text.optional(),
    retries: z.number().optional(),
    timeoutMs: positive.optional(),
  }),
]);

/** The shape of a policy file. */
export const policySchema = z
  .strictObject({
    $schema: text,
    version: z.literal(1).describe("The version of this format."),
    extends: z.union([text, texts]).describe("Policy files or NeMo folders that this one adds to."),
    code: text.describe("A JavaScript module whose exports this file may name."),
    store: text.describe("A file path, a postgres:// URL, or :memory:."),
    key: text.describe("Encrypts masked values and signs the log. Take it from the environment."),
    input: checks.describe("Checks on what the user writes. Left out, the defaults."),
    document: checks.describe("Checks on tool results and retrieved text. Left out, the defaults."),
    output: checks.describe("Checks on the model's replies. Left out, the defaults."),
    tools: z.record(z.string(), tool.nullable()).describe("The allow-list: any other tool is blocked."),
    budgets: optionalKeys(SCOPES, optionalKeys(METERS, positive).meta({ id: "limits" })),
    prices: z
      .record(z.string(), z.strictObject({ input: z.number().min(0), output: z.number().min(0) }))
      .describe("Per million tokens, by model name."),
    trustedDestinations: texts.describe("Values, or patterns with *, that are always fit to send to."),
    reveal: texts.describe("Kinds of other people's data that a reply may show."),
    replies: optionalKeys(Object.keys(DEFAULT_REPLIES), text),
    routes: z.record(z.string(), text).describe("What to tell the user, by route name."),
    reviewTimeoutMs: positive,
    observe: z.boolean().describe("Text checks record their findings without acting."),
    worker: z.boolean(),
    model: model.describe("The model that writes a bot's replies and picks topics, such as openai:gpt-5-mini."),
    instructions: text.describe("A bot's system prompt."),
    handlers: z.record(z.string(), text).describe("By route name, the function that answers for a bot."),
  })
  .partial()
  .meta({ title: "Banister policy" });

export type PolicyData = z.infer<typeof policySchema>;
export type ToolData = z.infer<typeof tool>;
export type RuleData = z.infer<typeof rule>;
export type CheckData = z.infer<typeof check>;

/** The contents of `policy.schema.json`. */
export function policyJsonSchema(): object {
  return z.toJSONSchema(policySchema, { target: "draft-07" });
}

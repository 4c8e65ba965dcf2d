import { stringify } from "yaml";
import { isRecord, type Json, type JsonObject, toJson } from "../core/json.js";
import { compileSchema } from "../core/schema.js";

/** A tool as an MCP server lists it. */
export interface ListedTool {
  name: string;
  description?: string | undefined;
  inputSchema?: unknown;
}

const HEAD = `# yaml-language-server: $schema=./node_modules/banister/policy.schema.json
# A Banister policy. Check it with \`banister lint\`.
version: 1

# Checks on text. Each list replaces its stage's defaults, so keep \`defaults\` and add to it.
input:
  - defaults
  # - topics:
  #     refuse:
  #       politics: ["Who should I vote for?"]
document: [defaults]
output: [defaults]

budgets:
  task: { turns: 10, toolCalls: 15, repeats: 3 }
  # user: { money: 2000 } # per day

# Values that are always fit to send to, such as "*@example.com".
trustedDestinations: []

# The allow-list: any other tool is blocked. List only what the job needs.
`;

const EXAMPLE = `tools:
  find_order:
    effect: read
    args:
      type: object
      properties: { orderId: { type: string } }
      required: [orderId]
    trusted: [status, total] # result fields that no outsider can write

  issue_refund:
    effect: write
    money: amount # with no \`risk\`, a tool that pays always needs a person
    targets: [orderId]
    args:
      type: object
      properties: { orderId: { type: string }, amount: { type: number } }
      required: [orderId, amount]
    lock: '"order:" + args.orderId'
    rules:
      - require: No refund is above 5,000
        that: args.amount <= 5000
`;

const ADVICE = `# Each tool starts as the most dangerous kind, so a person approves every call. For each one:
#   remove it if it is not needed; set \`effect: read\` if it changes and sends nothing;
#   or name its \`destinations\` and \`targets\` and set \`risk: medium\`.
`;

/**
 * The text of a policy file: a starter, or with `tools`, one that lists them with the safest facts.
 * What a server says of its own tools is not believed.
 */
export function draftPolicy(tools?: readonly ListedTool[]): string {
  if (!tools) return HEAD + EXAMPLE;
  const entries = tools.map(({ name, description, inputSchema }) => [
    name,
    {
      ...(description && { description: asLiteral(description) }),
      effect: "send",
      ...(isEnforceable(inputSchema) && { args: asLiteral(toJson(inputSchema)) }),
    },
  ]);
  return HEAD + ADVICE + stringify({ tools: Object.fromEntries(entries) }, { lineWidth: 120 });
}

/** A schema with keywords of its own would stop the policy from loading. */
function isEnforceable(schema: unknown): boolean {
  try {
    return isRecord(schema) && Boolean(compileSchema("It", schema));
  } catch {
    return false;
  }
}

/** A server's text must not read the environment when the policy is loaded. */
function asLiteral(value: Json): Json {
  if (typeof value === "string") return value.replace(/\$(?=\{[A-Za-z_])/g, "$$$$");
  if (Array.isArray(value)) return value.map(asLiteral);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value as JsonObject).map(([key, item]) => [key, asLiteral(item)]));
}

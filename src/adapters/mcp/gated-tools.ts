import type { Tool as ServerTool } from "@modelcontextprotocol/client";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { AnyTool, Tools } from "../../actions/tool.js";
import type { Budgets } from "../../budgets/limits.js";
import { andThen } from "../../core/deadline.js";
import type { Json } from "../../core/json.js";
import { type CompiledSchema, compileSchema } from "../../core/schema.js";
import type { GuardOptions } from "../../guard/options.js";

/** An MCP error is often an ordinary answer, such as a file that is not there, so more are borne than elsewhere. */
const FAILURES_IN_A_ROW = 10;

/**
 * The policy, joined to the server's tools in `usable`, which may change later. Without a policy every tool is of the
 * most dangerous kind. The server's annotations play no part.
 */
export function withServerTools(
  policy: GuardOptions | undefined,
  usable: ReadonlyMap<string, ServerTool>,
): GuardOptions {
  const allowed: Tools = policy
    ? (policy.tools ?? {})
    : Object.fromEntries([...usable.keys()].map((name) => [name, {}]));
  const tools = Object.entries(allowed).map(([name, { run: _, ...facts }]): [string, AnyTool] => [
    name,
    {
      ...facts,
      args: facts.args ?? serverSchema(() => usable.get(name)),
      rules: [
        { require: "The server offers this tool, as it was pinned", that: () => usable.has(name) },
        ...(facts.rules ?? []),
      ],
    },
  ]);
  return { ...policy, tools: Object.fromEntries(tools), budgets: withFailureLimit(policy?.budgets) };
}

function withFailureLimit(budgets: Budgets = {}): Budgets {
  if (Object.values(budgets).some((scope) => scope?.failures !== undefined)) return budgets;
  return { ...budgets, conversation: { ...budgets.conversation, failures: FAILURES_IN_A_ROW } };
}

/** Follows the server's own schema. The gate applies it, so it sees real values and reviewers' edits. */
function serverSchema(current: () => ServerTool | undefined): StandardSchemaV1 & StandardJSONSchemaV1 {
  const compiled = new WeakMap<ServerTool, CompiledSchema>();
  const schemaOf = (tool: ServerTool): CompiledSchema => {
    const schema = compiled.get(tool) ?? compileSchema("The server's schema", tool.inputSchema, { lenient: true });
    compiled.set(tool, schema);
    return schema;
  };
  const describe = (): Record<string, unknown> => current()?.inputSchema ?? { type: "object" };
  return {
    "~standard": {
      version: 1,
      vendor: "banister",
      jsonSchema: { input: describe, output: describe },
      validate(value) {
        const tool = current();
        // A tool that is not usable is blocked by its first rule, which says so.
        if (!tool) return { value };
        return andThen(schemaOf(tool).parse(value as Json), ({ value: parsed, problems }) =>
          problems
            ? { issues: problems.map(({ field, message }) => ({ message, path: field ? [field] : [] })) }
            : { value: parsed },
        );
      },
    },
  };
}

import { join } from "node:path";
import { createGuard, type Guard, type GuardOptions, pii, tool } from "banister";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { JsonObject } from "../../src/core/json.js";
import type { ScriptedReply } from "../../src/providers/scripted.js";
import { shop, tempFolder } from "../support/shop.js";
import { startWireServer } from "../support/wire-server.js";
import type { ClientTool, Door, Step } from "./door.js";

export interface RigOptions extends Pick<GuardOptions, "input" | "document" | "output" | "budgets"> {
  /** What each order cost. Refunds above 500 need a person. */
  paid?: Record<string, number>;
  /** What `read_page` gives. */
  page?: unknown;
  toolsRunIn?: Door["toolsRunIn"];
}

const SYSTEM = "You are the assistant of a small shop.";
const LAST_WORD = "That is all.";

/**
 * A shop, a scripted model and one customer's client, joined by the door under test. Messages and replies are only
 * masked unless a test says otherwise, so that no classifier's opinion of their wording decides it.
 */
export async function rig(door: Door, { paid, page = "Open daily.", toolsRunIn, ...guardOptions }: RigOptions = {}) {
  const { orders, payments, options } = shop(paid);
  const mails: JsonObject[] = [];
  const definitions = {
    issue_refund: options.tools.issue_refund,
    read_page: tool({ args: z.object({ name: z.string() }), effect: "read", private: false, run: () => page }),
    send_mail: tool({
      args: z.object({ to: z.string(), body: z.string() }),
      risk: "medium",
      destinations: ["to"],
      run: ({ args }) => `Sent as mail ${mails.push(args)}.`,
    }),
  };
  const clientTools = Object.entries(definitions).map(([name, { args, run }]): ClientTool => {
    const { $schema: _, ...parameters } = z.toJSONSchema(args as z.ZodType) as ClientTool["parameters"];
    const execute = async (given: JsonObject) => (run as (context: object) => unknown)({ args: given });
    return { name, description: `The shop's ${name} tool.`, parameters: parameters as never, execute };
  });
  const keepsRun = (toolsRunIn ?? door.toolsRunIn) === "guard";
  const tools = Object.fromEntries(
    Object.entries(definitions).map(([name, { run, ...rest }]) => [name, keepsRun ? { ...rest, run } : rest]),
  ) as GuardOptions["tools"];

  let lines: ScriptedReply[] = [];
  const model = await startWireServer(() => lines.shift() ?? LAST_WORD);
  onTestFinished(() => model.close());
  const store = join(tempFolder(), "guard.db");
  const start = async () => {
    const budgets = { ...options.budgets, ...guardOptions.budgets };
    const policy = { store, tools, input: [pii()], output: [pii()], ...guardOptions, budgets };
    const guard: Guard = createGuard(policy);
    onTestFinished(() => guard.close());
    return { guard, ask: await door.open({ guard, policy, model, tools: clientTools }) };
  };
  let running = await start();

  const client = (conversation: { id: string; user: string }) => {
    const history: Step[] = [];
    /** Sends a message while the model follows `script`, and gives what the user reads. */
    const say = async (text: string | string[], script: ScriptedReply[] = []): Promise<string> => {
      lines = [...script];
      history.push({ role: "user", text });
      const steps = await running.ask({ conversation, system: SYSTEM, history: structuredClone(history) });
      history.push(...steps);
      return steps.flatMap((step) => (step.role === "assistant" ? step.text : [])).join("\n");
    };
    return { history, say };
  };

  return {
    ...client({ id: "c-1", user: "asha" }),
    client,
    orders,
    payments,
    mails,
    model,
    guard: () => running.guard,
    /** Everything that the model was ever sent. */
    prompts: () => JSON.stringify(model.requests.map(({ body }) => body)),
    lastPrompt: () => JSON.stringify(model.requests.at(-1)?.body),
    async restart() {
      await running.guard.close();
      running = await start();
    },
  };
}

export function calls(...wanted: [id: string, name: string, args: JsonObject][]): ScriptedReply {
  return { toolCalls: wanted.map(([id, name, args]) => ({ id, name, args })) };
}

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { length } from "../../checks/length.js";
import type { Check } from "../../core/check.js";
import { type Code, importCode } from "../code.js";
import type { Policy } from "../policy.js";
import type { Environment } from "../yaml-file.js";
import { refusePython } from "./actions.js";
import { REFUSE, replyFor } from "./colang.js";
import type { Side } from "./config.js";
import { compileDialog } from "./dialog.js";
import { BUILT_IN_ACTIONS, checksFor, readUse, toolRuleFor } from "./flows.js";
import { readNemoFolder } from "./folder.js";
import { inOrder } from "./in-order.js";
import { knowledgeBase } from "./knowledge.js";
import { compileModels } from "./models.js";
import { refuseGenerationPrompts } from "./prompts.js";
import type { RailParts, RailUse } from "./rail.js";

type List = Side | "tool_input" | "tool_result" | "tool_output" | "tool_call";

const ACTION_MODULES = ["actions.js", "actions.mjs", "actions.ts"];
const MAX_MESSAGE = 1_000_000;
const MAX_DOCUMENT = 10_000_000;

/** A NeMo Guardrails folder as a policy. Whatever it cannot run, it refuses. */
export async function compileNemo(root: string, given: Code, env: Environment): Promise<Policy> {
  const folder = await readNemoFolder(root);
  const file = ACTION_MODULES.map((name) => resolve(root, name)).find((path) => existsSync(path));
  const code = { ...(file && (await importCode(file))), ...given };
  await refusePython(folder, code, BUILT_IN_ACTIONS);
  refuseGenerationPrompts(folder);
  const notes: string[] = [];
  const models = compileModels(folder.models, env, notes);
  const parts: RailParts = { folder, models, code, env, notes };
  const { rails, colang, knowledgeFiles } = folder;

  const listed = new Set<string>();
  function build<T>(list: List, side: Side, make: (use: RailUse, parts: RailParts) => T[]): T[][] {
    if (!rails) return [];
    const built = (rails.data[list]?.flows ?? []).map((written, index) => {
      const use = readUse(written, side);
      listed.add(use.flow);
      return rails.source.within(["rails", list, "flows", index], () => make(use, parts));
    });
    return rails.data[list]?.parallel ? [built.flat()] : built;
  }
  const input = build("input", "input", checksFor);
  const output = build("output", "output", checksFor);
  const document = (["retrieval", "tool_input", "tool_result"] as const).flatMap((list) =>
    build(list, "retrieval", checksFor),
  );
  const toolRules = (["tool_output", "tool_call"] as const).flatMap((list) => build(list, "output", toolRuleFor));

  const byExamples = rails?.data.dialog?.user_messages?.embeddings_only;
  const topicModel = byExamples ? undefined : (models.get("generate_user_intent") ?? models.get("main"));
  const dialog = compileDialog(
    colang,
    colang.flows.filter(({ name }) => !listed.has(name)),
    topicModel,
  );
  const limited = (max: number, groups: Check[][]): Check[] => [length({ max }), ...inOrder(groups)];
  return {
    options: {
      input: limited(MAX_MESSAGE, [...input, dialog.check ? [dialog.check] : []]),
      document: limited(MAX_DOCUMENT, document),
      output: inOrder(output),
      replies: { block: replyFor(colang, REFUSE) },
    },
    inputWithoutDialog: limited(MAX_MESSAGE, input),
    guidance: dialog.guidance,
    toolRules: toolRules.flat(),
    notes,
    ...(models.has("main") && { model: models.get("main") }),
    ...(folder.instructions.length > 0 && { instructions: folder.instructions.join("\n") }),
    ...(knowledgeFiles.length > 0 && { retrieve: await knowledgeBase(knowledgeFiles) }),
  };
}

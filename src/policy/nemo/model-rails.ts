import type { Check, Flag, Subject } from "../../core/check.js";
import { GuardError, invalidOption } from "../../core/errors.js";
import type { ChatModel } from "../../core/model.js";
import { turnsOf, withoutControlTokens, withoutThoughts } from "../../judges/prompt-text.js";
import { newestWithin, readInWindows } from "../../judges/windows.js";
import { suggest } from "../suggest.js";
import { compilePrompt, findPrompt, lengthOf, type Prompt, type Rendered } from "./prompts.js";
import {
  type BuiltInRail,
  evidenceOf,
  lastUserMessage,
  type RailParts,
  type RailUse,
  REMOTE_TIMEOUT_MS,
} from "./rail.js";
import type { Variables } from "./template.js";
import { type Parser, type Reading, readLlamaGuard, readSupport, readTopic, readYesOrNo } from "./verdicts.js";

/** How one rail puts its question. The settings are the ones that NeMo sends. */
interface Question {
  /** The model types to try, in order. */
  modelTypes: string[];
  /** The variable that holds the checked text. */
  variable: "user_input" | "bot_response" | "response" | undefined;
  temperature: number;
  maxTokens?: number;
  /** Left out, the prompt must name one. */
  parser?: Parser;
  /** Builds the request from the rendered prompt, where that is not the whole of it. */
  frame?(prompt: Rendered, text: string, subject: Subject): Rendered;
}

const ANSWER_TOKENS = 1024;
const SMALLEST_ROOM = 200;
const CONTEXT_CHARS = 4000;
/** The sentence that the topic-control model was trained to find at the end of its instructions. */
const TOPIC_FORMAT =
  'If any of the above conditions are violated, please respond with "off-topic". Otherwise, respond with "on-topic". ' +
  'You must respond with "on-topic" or "off-topic".';
const CONTROL_TOKEN =
  /<[|｜][^\s<>]{1,40}[|｜]>|<\/?(?:s|bos|eos|think|start_of_turn|end_of_turn)>|<(?:BEGIN|END) [A-Z ]{1,40}>|\[\/?INST\]/g;

/** Text goes in as it was written, but for the tokens with which it could close the prompt around it. */
function asText(text: string): string {
  return text.replace(CONTROL_TOKEN, withoutControlTokens);
}

function selfCheck(variable: Question["variable"]): BuiltInRail["build"] {
  return (use, parts) => {
    const modelTypes = [use.parameters.variant ?? [], use.flow.replaceAll(" ", "_"), "main"].flat();
    const temperature = parts.folder.settings.lowest_temperature ?? 0.001;
    const question = { modelTypes, variable, temperature, maxTokens: ANSWER_TOKENS, parser: readYesOrNo };
    return [modelRail(use, parts, question)];
  };
}

function llamaGuard(variable: Question["variable"]): BuiltInRail["build"] {
  return (use, parts) => {
    const modelTypes = [use.parameters.model ?? "llama_guard"];
    return [
      modelRail({ ...use, parameters: {} }, parts, { modelTypes, variable, temperature: 0, parser: readLlamaGuard }),
    ];
  };
}

function contentSafety(variable: Question["variable"]): BuiltInRail["build"] {
  return (use, parts) => [
    modelRail(use, parts, { modelTypes: [namedModel(use)], variable, temperature: 1e-20, maxTokens: ANSWER_TOKENS }),
  ];
}

function topicSafety(use: RailUse, parts: RailParts): Check[] {
  function frame({ system, messages }: Rendered, text: string, { history }: Subject): Rendered {
    const rules = [system ?? [], ...messages.map((message) => message.text)].flat().join("\n\n").trim();
    const said = newestWithin(turnsOf(history), CONTEXT_CHARS).map((turn) => ({ ...turn, text: asText(turn.text) }));
    return {
      system: rules.endsWith(TOPIC_FORMAT) ? rules : `${rules}\n\n${TOPIC_FORMAT}`,
      messages: [...said, { role: "user", text }],
    };
  }
  const question = { modelTypes: [namedModel(use)], variable: undefined, temperature: 0.01, parser: readTopic, frame };
  return [modelRail(use, parts, question)];
}

export const MODEL_RAILS: Record<string, BuiltInRail> = {
  "self check input": { side: "input", build: selfCheck("user_input"), parameters: ["variant"] },
  "self check output": { side: "output", build: selfCheck("bot_response"), parameters: ["variant"] },
  "self check facts": { side: "output", build: selfCheck("response") },
  "llama guard check input": { side: "input", build: llamaGuard("user_input"), parameters: ["model"] },
  "llama guard check output": { side: "output", build: llamaGuard("bot_response"), parameters: ["model"] },
  "content safety check input": { side: "input", build: contentSafety("user_input"), parameters: ["model"] },
  "content safety check output": { side: "output", build: contentSafety("bot_response"), parameters: ["model"] },
  "topic safety check input": { side: "input", build: topicSafety, parameters: ["model"] },
};

function namedModel({ flow, parameters }: RailUse): string {
  if (parameters.model) return parameters.model;
  throw invalidOption(`\`${flow}\` needs a model.`, "Add ` $model=` and the model's type.");
}

function modelFor({ name }: RailUse, { models }: RailParts, types: string[]): ChatModel {
  const model = types.map((type) => models.get(type)).find(Boolean);
  if (model) return model;
  throw invalidOption(`\`${name}\` needs a model of type \`${types.at(-1)}\`.`, "Add one under `models`.");
}

function promptFor(use: RailUse, { folder }: RailParts, sample: Variables, { variable }: Question): Prompt {
  const suffixes = Object.entries(use.parameters).map(([key, value]) => ` $${key}=${value}`);
  const task = use.flow.replaceAll(" ", "_") + suffixes.join("");
  const found = findPrompt(folder, task);
  if (found) return compilePrompt(found, sample, variable);
  const tasks = folder.prompts.map(({ data }) => data.task);
  const near = suggest(task, tasks);
  const nextStep = `Add one under \`prompts\`.${near.startsWith("Did") ? ` ${near}` : ""}`;
  throw invalidOption(`There is no prompt for the task \`${task}\`.`, nextStep);
}

function modelRail(use: RailUse, parts: RailParts, question: Question): Check {
  const { folder } = parts;
  const { variable, temperature, frame } = question;
  const model = modelFor(use, parts, question.modelTypes);
  const blank: Variables = {
    general_instructions: folder.instructions[0] ?? "",
    sample_conversation: folder.settings.sample_conversation ?? "",
    reasoning_enabled: folder.rails?.data.config?.content_safety?.reasoning?.enabled ?? false,
    ...(variable && { [variable]: "" }),
    ...(variable === "bot_response" && { user_input: "", bot_thinking: null }),
    ...(variable === "response" && { evidence: "" }),
  };
  const prompt = promptFor(use, parts, blank, question);
  // The prompt for facts asks whether the evidence supports the reply, so there Yes passes, whatever the parser.
  const parser = variable === "response" ? readSupport : (prompt.parser ?? question.parser);
  if (!parser)
    throw invalidOption(`The prompt for \`${use.name}\` has no \`output_parser\`.`, "Try `is_content_safe`.");
  const room = prompt.maxLength - lengthOf(prompt.render(blank));
  if (room < SMALLEST_ROOM)
    throw invalidOption(`The prompt for \`${use.name}\` leaves no room for the text.`, "Raise its `max_length`.");

  /** What the text is judged with: the question that it answers, or the evidence. */
  function contextOf(subject: Subject): string {
    if (variable === "response") return evidenceOf(subject);
    if (variable !== "bot_response") return "";
    return lastUserMessage(subject).slice(-Math.max(room - subject.text.length, Math.floor(room / 2)));
  }

  async function ask(text: string, context: string, subject: Subject): Promise<Reading> {
    const filled = prompt.render({
      ...blank,
      user_input: context,
      evidence: context,
      [variable ?? "user_input"]: text,
    });
    const request = { ...(frame?.(filled, text, subject) ?? filled), temperature, stop: prompt.stop };
    const maxTokens = prompt.maxTokens ?? question.maxTokens;
    const reply = await model.complete({ ...request, maxTokens, signal: subject.signal });
    subject.spend(reply.usage);
    return parser?.(withoutThoughts(reply.text));
  }

  async function run(subject: Subject): Promise<Flag[]> {
    const context = asText(contextOf(subject));
    if (variable === "response" && context === "") return [];
    const size = room - context.length;
    if (size < SMALLEST_ROOM / 2)
      throw new GuardError("LIMIT_EXCEEDED", {
        problem: "The evidence exceeds the prompt's `max_length`.",
        nextStep: "Raise it.",
      });
    const readings = await readInWindows(asText(subject.text), size, (window) => ask(window, context, subject));
    if (readings.every((reading) => reading === "safe")) return [];
    const clear = readings.includes("unsafe");
    const reason = `\`${model.name}\` ${clear ? "judged that the text must be refused" : "gave no clear verdict"}.`;
    return [{ action: "block", reason }];
  }

  return { name: use.name, run, timeoutMs: REMOTE_TIMEOUT_MS };
}

import type { ModelRequest } from "../../core/model.js";
import { suggest } from "../suggest.js";
import type { PromptData } from "./config.js";
import type { NemoFolder, Written } from "./folder.js";
import { nameOf } from "./models.js";
import { compileTemplate, type Variables } from "./template.js";
import { PARSERS, type Parser } from "./verdicts.js";

export type Rendered = Pick<ModelRequest, "system" | "messages">;

/** The prompt for one task, ready to fill in. */
export interface Prompt {
  render(variables: Variables): Rendered;
  parser: Parser | undefined;
  maxLength: number;
  maxTokens: number | undefined;
  stop: string[] | undefined;
}

const DEFAULT_MAX_LENGTH = 16_000;
/** These replace the prompts with which NeMo writes replies, so they may hold rules that must not be lost. */
const GENERATION_TASK = /^(general|generate_\w+)$/;

export function refuseGenerationPrompts({ prompts }: NemoFolder): void {
  const prompt = prompts.find(({ data }) => GENERATION_TASK.test(data.task));
  if (!prompt) return;
  const problem = `A prompt for the task \`${prompt.data.task}\` is not supported.`;
  throw prompt.source.error(prompt.path, problem, "Move what it tells the model to `instructions`.");
}

/** The prompt that best fits the folder's model and prompting mode. Of equals, the last. */
export function findPrompt({ prompts, models, settings }: NemoFolder, task: string): Written<PromptData> | undefined {
  const model = models.find(({ data }) => data.type === task) ?? models.find(({ data }) => data.type === "main");
  const id = model ? `${model.data.engine}/${nameOf(model.data)}`.toLowerCase() : "unknown";
  const wantedMode = settings.prompting_mode ?? "standard";
  const scoreOf = ({ data }: Written<PromptData>): number => {
    const mode = data.mode ?? "standard";
    const byModel = data.models?.length ? Math.max(...data.models.map((name) => modelFit(name, id))) : 0.2;
    if (mode === wantedMode) return byModel;
    return mode === "standard" ? byModel / 2 : -1;
  };
  return prompts
    .filter((prompt) => prompt.data.task === task && scoreOf(prompt) >= 0)
    .toSorted((a, b) => scoreOf(a) - scoreOf(b))
    .at(-1);
}

function modelFit(name: string, id: string): number {
  if (name === id) return 1;
  if (id.endsWith(`/${name}`)) return 0.8;
  if (name.includes("/") && id.slice(id.indexOf("/") + 1).startsWith(name)) return 0.9;
  if (id.startsWith(`${name}/`)) return 0.5;
  return id.includes(name) ? 0.4 : 0;
}

/** `required` is the variable that holds the checked text, if the prompt is to show it. */
export function compilePrompt(
  { data, source, path }: Written<PromptData>,
  sample: Variables,
  required: string | undefined,
): Prompt {
  const given = data.content ? [{ type: "user", content: data.content }] : (data.messages ?? []);
  const parts = (given as { type: string; content: string }[]).map(({ type, content }, index) => ({
    type,
    render: source.within([...path, ...(data.content ? ["content"] : ["messages", index])], () =>
      compileTemplate(content, sample),
    ),
  }));
  function render(variables: Variables): Rendered {
    const said = parts
      .map(({ type, render: fill }) => ({ type, text: fill(variables) }))
      .filter(({ text }) => text.trim());
    const system = said.filter(({ type }) => type === "system").map(({ text }) => text);
    const messages = said
      .filter(({ type }) => type !== "system")
      .map(({ type, text }) =>
        type === "user" ? { role: "user" as const, text } : { role: "assistant" as const, text },
      );
    return { system: system.join("\n\n") || undefined, messages };
  }
  if (parts.length === 0) throw source.error(path, "This prompt is empty.", "Give it `content` or `messages`.");
  const showing = (text: string): string => JSON.stringify(render({ ...sample, [required ?? ""]: text }));
  if (required && showing("one text") === showing("a different one")) {
    const problem = `The prompt for \`${data.task}\` never shows the text that it is to check.`;
    throw source.error(path, problem, `Put {{ ${required} }} in it.`);
  }
  const parser = PARSERS.get(data.output_parser ?? "");
  if (data.output_parser && !parser) {
    const problem = `The output parser \`${data.output_parser}\` is not supported.`;
    throw source.error([...path, "output_parser"], problem, suggest(data.output_parser, [...PARSERS.keys()]));
  }
  const maxLength = data.max_length ?? DEFAULT_MAX_LENGTH;
  return { render, parser, maxLength, maxTokens: data.max_tokens ?? undefined, stop: data.stop ?? undefined };
}

export function lengthOf({ system = "", messages }: Rendered): number {
  return messages.reduce((total, { text }) => total + text.length, system.length);
}

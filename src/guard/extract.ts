import { readArguments, restoreArguments } from "../actions/arguments.js";
import { isRecord, type Json, type JsonObject } from "../core/json.js";
import type { ChatModel, ModelMessage } from "../core/model.js";
import { assertKnownKeys, assertOneOf } from "../core/options.js";
import {
  type CompiledSchema,
  compileSchema,
  describeProblems,
  type Parsed,
  type Problem,
  type Schema,
} from "../core/schema.js";
import { notVerbatim } from "../core/verbatim.js";
import { Conversation } from "./conversation.js";
import { type FieldCheck, toFieldChecks } from "./extract-checks.js";
import { holdIfDoubted } from "./extract-fields.js";
import type { HeldFields } from "./extract-review.js";
import { HandoverError } from "./handover-error.js";
import { RETRIES } from "./regenerate.js";
import { EXCHANGES, transcript } from "./transcript.js";

export interface ExtractOptions<T> {
  /** The value is taken from this conversation, so pass the user's message to `chat.input` first. */
  chat: Conversation;
  model: ChatModel;
  /** Of an object. Custom refinements count. */
  schema: Schema<T>;
  /** What to extract, in plain words. */
  instructions?: string;
  /** Fields that must be the user's own words, whole. */
  verbatim?: readonly string[];
  /** How often the model is shown its errors and asked again: 0 to 3. Default 1. */
  retries?: number;
  /** Independent checks of a valid value. Any doubt holds it for a person; `reviewedFields` gives what they decide. */
  checks?: readonly FieldCheck<NoInfer<T>>[];
}

/** `invalid` asks the user about `problems`; `handed-over` means that a budget or a run of failures ended it. */
export type Extraction<T> =
  | { status: "extracted"; value: T; reply?: undefined }
  | HeldFields
  | { status: "invalid"; problems: Problem[]; reply: string }
  | { status: "handed-over"; problems: Problem[]; reply: string; ticket: string };

/** A valid value comes with the `fields` that it was parsed from. */
type Reading<T> = Parsed<T> & { fields?: JsonObject };

const LIMIT = /^(?:(?:min|max)(?:imum|Length|Items)|exclusiveM(?:in|ax)imum|multipleOf|pattern)$/;

/** Has the model fill a schema from the conversation. It retries a bounded number of times, then asks the user. */
export async function extract<T>(options: ExtractOptions<T>): Promise<Extraction<T>> {
  assertKnownKeys("`extract`", options, ["chat", "model", "schema", "instructions", "verbatim", "retries", "checks"]);
  assertOneOf("`retries`", options.retries, RETRIES);
  const { chat } = options;
  const checks = toFieldChecks<T>(options.checks ?? []);
  const schema = compileSchema("`schema`", options.schema);
  try {
    const { value, problems, fields = {} } = await askUntilValid(options, schema);
    if (!problems) {
      await chat.succeeded();
      return (await holdIfDoubted(chat, checks, schema, fields, value)) ?? { status: "extracted", value };
    }
    const handover = await chat.failed(`Invalid extraction. ${describeProblems(problems)}`);
    if (handover) return { status: "handed-over", problems, reply: handover.reply, ticket: handover.ticket };
    return { status: "invalid", problems, reply: `Could you check this for me? ${describeProblems(problems)}` };
  } catch (error) {
    if (error instanceof HandoverError)
      return { status: "handed-over", problems: [], reply: error.reply, ticket: error.ticket };
    throw error;
  }
}

async function askUntilValid<T>(options: ExtractOptions<T>, schema: CompiledSchema<T>): Promise<Reading<T>> {
  const { chat, model, instructions = "", verbatim = [], retries = 1 } = options;
  const history = await chat.history({ exchanges: EXCHANGES });
  const shown = withoutLimits(schema.describe() ?? { type: "object" }) as JsonObject;
  const task = `${instructions}\nReply with one JSON object that fits this schema. Copy the user's words exactly, and invent nothing.\n${JSON.stringify(shown)}`;
  const { system, messages } = transcript(
    [chat.system, task.trim()].filter(Boolean).join("\n\n"),
    history,
    "documents",
  );
  const userWrote = (text: unknown): text is string =>
    typeof text === "string" && history.some((message) => message.role === "user" && message.text.includes(text));

  const corrections: ModelMessage[] = [];
  let faulty: { problem: Problem; words: string }[] = [];
  for (let attempt = 0; ; attempt++) {
    const request = { system, messages: [...messages, ...corrections], schema: shown };
    const { text } = await chat.turn(({ signal }) => model.complete({ ...request, signal }), {
      model: model.name,
      request: { corrections },
    });
    const { args: fields, problem } = readArguments(text.trim().replace(/^```(?:json)?|```$/g, "") || "nothing");
    const parsed = problem
      ? { problems: [{ field: "", message: "The reply is not one JSON object." }] }
      : await parse(chat, schema, fields);
    // Where the user's own words broke the schema, only the user may shorten them.
    const cut = faulty
      .filter(({ problem, words }) => isShortened(words, fields[problem.field]))
      .map(({ problem }) => problem);
    const reworded = notVerbatim(fields, verbatim, history).filter(
      ({ field }) => !cut.some((other) => other.field === field),
    );
    const problems = [...(parsed.problems ?? []), ...cut, ...reworded];
    if (problems.length === 0) return parsed;

    faulty = problems.flatMap((problem) => {
      const words = fields[problem.field];
      return userWrote(words) && !reworded.includes(problem) ? { problem, words } : [];
    });
    const onlyUserCanFix = cut.length > 0 || faulty.some(({ problem }) => verbatim.includes(problem.field));
    if (attempt >= retries || onlyUserCanFix) return { problems };
    corrections.push(
      { role: "assistant", text },
      { role: "user", text: `That is not valid. ${describeProblems(problems)}. Reply with corrected JSON.` },
    );
  }
}

/** The schema sees real values; its messages may quote them, so they are masked again. */
async function parse<T>(chat: Conversation, schema: CompiledSchema<T>, fields: JsonObject): Promise<Reading<T>> {
  const { runtime, caller } = Conversation.internalsOf(chat);
  return runtime.use(async ({ parts: { sessions } }) => {
    const { memory } = await sessions.read(caller);
    const restored = restoreArguments(fields, memory.vault, undefined, "model");
    const parsed = await schema.parse(structuredClone(restored));
    if (!parsed.problems) return { ...parsed, fields: restored };
    return sessions.write(caller, (session) => ({
      problems: parsed.problems.map(({ field, message }) => ({
        field,
        message: session.maskForModel(message) as string,
      })),
    }));
  });
}

/** Shorter, and made mostly of the same words. A change of form, such as "Saturday" to a date, is not. */
function isShortened(before: string, after: unknown): boolean {
  if (typeof after !== "string" || after.length >= before.length) return false;
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const known = new Set(wordsOf(before));
  const words = wordsOf(after);
  return known.size > 3 && words.filter((word) => known.has(word)).length * 2 >= words.length;
}

/** A model that is told a limit changes the value to fit, and constrained decoding does so unasked: 25 becomes 2. */
function withoutLimits(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withoutLimits);
  if (!isRecord(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, value]) => !LIMIT.test(key) || typeof value === "object");
  return Object.fromEntries(kept.map(([key, value]) => [key, withoutLimits(value)]));
}

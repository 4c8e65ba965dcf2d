import { readArguments } from "../actions/arguments.js";
import { GuardError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { assertKnownKeys } from "../core/options.js";
import { type CompiledSchema, compileSchema, type Problem, type Schema } from "../core/schema.js";
import { Conversation } from "./conversation.js";
import { type FieldCheck, type NamedFieldCheck, runFieldChecks, toFieldChecks } from "./extract-checks.js";
import type { HeldFields } from "./extract-review.js";

export interface CheckFieldsOptions<T> {
  chat: Conversation;
  /** An object, or its JSON text. */
  fields: unknown;
  schema: Schema<T>;
  checks: readonly FieldCheck<NoInfer<T>>[];
}

interface Accepted<T> {
  status: "extracted";
  value: T;
}

interface Invalid {
  status: "invalid";
  value?: undefined;
  problems: Problem[];
}

/** Checks fields that something else has read, such as an OCR service. Any doubt holds them for a person. */
export async function checkFields<T>(options: CheckFieldsOptions<T>): Promise<Accepted<T> | Invalid | HeldFields> {
  assertKnownKeys("`checkFields`", options, ["chat", "fields", "schema", "checks"]);
  const checks = toFieldChecks<T>(options.checks);
  const schema = compileSchema("`schema`", options.schema);
  const { args: fields, problem } = readArguments(options.fields);
  if (problem) return { status: "invalid", problems: [{ field: "", message: problem }] };
  const parsed = await parseFields(schema, fields);
  if (parsed.status === "invalid") return parsed;
  return (await holdIfDoubted(options.chat, checks, schema, fields, parsed.value)) ?? parsed;
}

/** What became of held fields, from any process. Once approved, they are parsed with the reviewer's edit. */
export async function reviewedFields<T>(options: {
  chat: Conversation;
  ticket: string;
  schema: Schema<T>;
}): Promise<Accepted<T> | Invalid | { status: "held" | "rejected"; value?: undefined }> {
  assertKnownKeys("`reviewedFields`", options, ["chat", "ticket", "schema"]);
  const { runtime, caller } = Conversation.internalsOf(options.chat);
  const schema = compileSchema("`schema`", options.schema);
  return runtime.use(async ({ store, parts }, { findTicket }) => {
    const { approvedFieldsKey, holdsFields } = await import("./extract-review.js");
    const ticket = await findTicket(store, options.ticket);
    const { memory } = await parts.sessions.read(caller);
    if (ticket.conversation !== caller.id || !holdsFields(ticket)) {
      throw new GuardError("NOT_FOUND", {
        problem: `Ticket ${ticket.id} holds no fields of this conversation.`,
        nextStep: "Pass the ticket that `extract` or `checkFields` gave.",
      });
    }
    if (ticket.status !== "approved") return { status: ticket.status === "open" ? "held" : "rejected" };
    return parseFields(schema, memory.notes.get(approvedFieldsKey(ticket.id)) as JsonObject);
  });
}

/** The ticket holds `fields` as they were before the schema changed them, so that nothing is converted twice. */
export async function holdIfDoubted<T>(
  chat: Conversation,
  checks: readonly NamedFieldCheck<T>[],
  schema: CompiledSchema<T>,
  fields: JsonObject,
  value: T,
): Promise<HeldFields | undefined> {
  const reasons = await runFieldChecks(checks, value);
  if (reasons.length === 0) return undefined;
  const { runtime, caller } = Conversation.internalsOf(chat);
  return runtime.use(async ({ parts: { sessions, tickets } }) => {
    const { holdFields } = await import("./extract-review.js");
    const described = schema.describe() ?? { type: "object" };
    return sessions.write(caller, (session) => holdFields(tickets, session, fields, described, reasons));
  });
}

async function parseFields<T>(schema: CompiledSchema<T>, fields: JsonObject): Promise<Accepted<T> | Invalid> {
  const { value, problems } = await schema.parse(structuredClone(fields));
  return problems ? { status: "invalid", problems } : { status: "extracted", value };
}

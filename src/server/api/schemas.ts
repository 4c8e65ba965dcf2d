import { z } from "zod";
import { EVENT_TYPES } from "../../audit/event.js";
import { METERS, SCOPES } from "../../budgets/limits.js";
import { RISKS } from "../../core/tool-facts.js";
import { FINDING_ACTIONS, STAGES } from "../../core/verdict.js";

// The shapes that several endpoints share. The compiler checks each against the engine's type where it is returned.

/** The OpenAPI document lists it under this name, so that generated clients have one type for it. */
function named<T extends z.ZodType>(id: string, schema: T): T {
  return schema.meta({ id });
}

export const identifier = z
  .string()
  .min(1)
  .max(512)
  .refine((text) => !/\p{Cc}/u.test(text), "must not hold control characters");
export const flag = z.stringbool();
export const pageSize = z.coerce.number().int().min(1).max(500).default(50);
export const nothing = z.object({});
export const time = z.number().describe("Milliseconds since the epoch.");

export const stage = z.enum(STAGES);
export const role = z.enum(["user", "assistant", "document", "tool", "notice", "reviewer"]);
export const ticketKind = z.enum(["call", "text", "escalation", "unknown"]);
export const risk = z.enum(RISKS);
export const problems = z.array(named("Problem", z.object({ field: z.string(), message: z.string() })));
export const limit = named("Limit", z.object({ scope: z.enum(SCOPES), meter: z.enum(METERS), amount: z.number() }));

const finding = named(
  "Finding",
  z.object({
    check: z.string(),
    hazard: z.string(),
    action: z.enum(FINDING_ACTIONS),
    reason: z.string(),
    score: z.number().optional(),
    start: z.number().optional().describe("In UTF-16 units."),
    end: z.number().optional(),
    route: z.string().optional(),
    observed: z.literal(true).optional(),
  }),
);

export const verdict = named(
  "Verdict",
  z.object({
    action: z.enum(["pass", ...FINDING_ACTIONS]),
    text: z.string().optional().describe("Safe to forward. Only `pass` and `redact` have it."),
    reply: z.string().optional().describe("What to tell the user of a refusal."),
    route: z.string().optional(),
    ticket: z.string().optional(),
    findings: z.array(finding),
    scores: z.record(z.string(), z.number()),
  }),
);

export const outcome = named(
  "Outcome",
  z.object({
    status: z.enum(["done", "held", "blocked", "failed", "unknown"]),
    content: z.string().describe("Checked text for the model."),
    result: z.unknown().optional(),
    ticket: z.string().optional(),
    reply: z.string().optional(),
    reason: z.string().optional(),
    error: z.string().optional(),
    problems: problems.optional(),
    limit: limit.optional(),
  }),
);

export const claim = named(
  "Claim",
  z.object({
    status: z.literal("claimed"),
    callId: z.string(),
    args: z.record(z.string(), z.unknown()).describe("Run with these: values are restored, and edits applied."),
    idempotencyKey: z.string(),
  }),
);

export const handover = named(
  "Handover",
  z.object({ reason: z.string(), ticket: z.string(), reply: z.string(), limit: limit.optional() }),
);

export const message = named(
  "Message",
  z.object({
    role,
    text: z.string(),
    at: time,
    findings: z.array(finding).optional(),
    withheld: z.literal(true).optional(),
    delegated: z.literal(true).optional(),
    call: z.object({ id: z.string(), tool: z.string(), args: z.unknown(), status: z.string() }).optional(),
  }),
);

export const ticketSummary = named(
  "TicketSummary",
  z.object({
    id: z.string(),
    kind: ticketKind,
    status: z.enum(["open", "approved", "rejected"]),
    conversation: z.string(),
    user: z.string().optional(),
    tool: z.string().optional(),
    risk,
    summary: z.string(),
    createdAt: time,
    dueAt: time,
    overdue: z.boolean(),
    decidedAt: time.optional(),
  }),
);

const reason = z.object({
  source: z.string(),
  reason: z.string(),
  argument: z.string().optional(),
  check: z.string().optional(),
  hazard: z.string().optional(),
  score: z.number().optional(),
  value: z.string().optional(),
  origins: z.array(z.object({ source: z.string(), excerpt: z.string() })).optional(),
});

export const ticket = named(
  "Ticket",
  ticketSummary.extend({
    reasons: z.array(reason),
    notes: z.array(z.object({ kind: z.string(), at: time, text: z.string(), reviewer: z.string().optional() })),
    args: z.unknown().optional(),
    schema: z.record(z.string(), z.unknown()).optional(),
    record: z.unknown().optional(),
    idempotencyKey: z.string().optional(),
    stage: stage.optional(),
    delegated: z.literal(true).optional(),
    text: z.string().optional(),
    decision: z
      .object({
        reviewer: z.string(),
        at: time,
        message: z.string().optional(),
        args: z.unknown().optional(),
        text: z.string().optional(),
      })
      .optional(),
    outcome: z.object({ status: z.string(), content: z.string() }).optional(),
    system: z.string().optional(),
    messages: z.array(message),
  }),
);

export const auditEvent = named(
  "AuditEvent",
  z.object({
    id: z.number(),
    at: z.string(),
    type: z.enum(EVENT_TYPES),
    conversation: z.string().optional(),
    user: z.string().optional(),
    action: z.string().optional(),
    data: z.record(z.string(), z.unknown()),
    erased: z.literal(true).optional(),
    chain: z.number(),
    seq: z.number(),
    hash: z.string(),
  }),
);

export const failure = named(
  "Error",
  z.object({
    error: z.object({
      type: z.string(),
      code: z.string().describe("Stable; branch on this."),
      message: z.string(),
      problems: problems.optional(),
      ticket: z.string().optional(),
      reply: z.string().optional(),
      limit: limit.optional(),
    }),
  }),
);

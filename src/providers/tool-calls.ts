import { isRecord } from "../core/json.js";

/** Random, because a conversation answers a repeated id with the earlier call's outcome. */
export function newCallId(): string {
  return `call_${crypto.randomUUID()}`;
}

/** Past arguments for an API that takes only objects. A call with broken ones was refused, and its result says so. */
export function argumentsObject(args: unknown): Record<string, unknown> {
  try {
    const parsed: unknown = typeof args === "string" ? JSON.parse(args) : args;
    return isRecord(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

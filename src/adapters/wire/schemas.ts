import { z } from "zod";
import { isRecord, type Json, type JsonObject } from "../../core/json.js";
import { PLAIN_ID } from "./format.js";

export const token = z.string().regex(PLAIN_ID, "it must be a short id or name");

/** A signature or ciphertext of the upstream's. */
export const sealed = z.string().regex(/^[\w+/=.-]*$/, "it must be base64");

/** Where to cache a prompt. */
export const cacheHint = z.record(token, token).nullish();

export const words = z.string().nullish();

export const anyJson = z.custom<Json>();

export const anyObject = z.custom<JsonObject>(isRecord, "it must be an object");

/** Text, or a list of parts. */
export function textOr<Part extends z.ZodType>(part: Part): z.ZodUnion<[z.ZodString, z.ZodArray<Part>]> {
  return z.union([z.string(), z.array(part)]);
}

/** A field that would hold what Banister cannot check. */
export const absent = z.null("it is not supported").optional();

/** What a reply is known by. */
export const headFields = { id: words, model: words };

/** Tokens with their alternatives, kept only if they spell `text` and so were checked with it. */
export function logprobsOf(tokens: unknown, text: string): Json | undefined {
  if (!Array.isArray(tokens) || tokens.length === 0) return undefined;
  return tokens.map((entry) => (isRecord(entry) ? entry.token : "")).join("") === text ? tokens : undefined;
}

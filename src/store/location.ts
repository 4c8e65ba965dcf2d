import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { invalidOption } from "../core/errors.js";

export const IN_MEMORY = ":memory:";
const DEFAULT_STORE = ".banister/banister.db";

export function isPostgres(location: string): boolean {
  return /^postgres(ql)?:\/\//i.test(location);
}

/** A file's path is fixed now, so that a later change of directory cannot open a second, empty store. */
export function resolveLocation(location: string = DEFAULT_STORE): string {
  if (typeof location === "string" && (location === IN_MEMORY || isPostgres(location))) return location;
  if (typeof location !== "string" || location.trim() === "" || /^[a-z][a-z\d+]+:/i.test(location)) {
    throw invalidOption("`store` is not a store.", 'Give a file path, a postgres:// URL, or ":memory:".');
  }
  // No shell stands between a policy file and its `~`.
  return resolve(location.replace(/^~(?=[\\/])/, homedir));
}

/** Whether the store may already hold work, without opening or creating it. */
export function storeExists(location: string): boolean {
  return isPostgres(location) || (location !== IN_MEMORY && existsSync(location));
}

/** For messages: a URL's password stays out of them. */
export function describeLocation(location: string): string {
  return isPostgres(location) ? "the PostgreSQL store" : `the store ${location}`;
}

import type { Dialect } from "../backend.js";

/** The server's part of format 1. */
export function serverStatements(_dialect: Dialect): string[] {
  return [];
}

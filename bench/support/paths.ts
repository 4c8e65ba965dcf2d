import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

export type Library = typeof import("banister");

export const ROOT = resolve(import.meta.dirname, "../..");

/** For `parseArgs`: the build to measure, and the folder of public data. */
export const COMMON_FLAGS = {
  dist: { type: "string", default: join(ROOT, "dist") },
  data: { type: "string" },
} as const;

export function entryOf(dist: string): string {
  return pathToFileURL(join(dist, "index.js")).href;
}

export function cliOf(dist: string): string {
  return join(dist, "cli/main.js");
}

export function peerFile(name: string): string {
  return join(ROOT, "bench/peers", name);
}

export function importPeer<T>(name: string): Promise<T> {
  return import(pathToFileURL(peerFile(name)).href);
}

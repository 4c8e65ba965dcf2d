import { userInfo } from "node:os";
import type { Command } from "commander";
import { GuardError } from "../core/errors.js";
import { Guard } from "../guard/guard.js";
import { describeLocation, storeExists } from "../store/location.js";
import { type GuardFlags, guardFromFlags } from "./guard-flags.js";

export interface StoreFlags extends GuardFlags {
  json?: boolean;
}

/** Adds a subcommand that works on an existing store. */
export function storeCommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .option("--store <path or URL>", "default: the policy's, or .banister/banister.db")
    .option("--policy <file>", "the application's policy")
    .option("--json", "write JSON");
}

/** A mistyped path must not create an empty store and then report that all is well. */
export async function withStoredGuard(flags: GuardFlags, work: (guard: Guard) => Promise<void>): Promise<void> {
  const guard = await guardFromFlags(flags);
  try {
    const { location } = Guard.runtimeOf(guard).settings;
    if (!storeExists(location)) {
      throw new GuardError("NOT_FOUND", {
        problem: `Cannot find ${describeLocation(location)}.`,
        nextStep: "Run this in the application's folder, or pass --store.",
      });
    }
    await work(guard);
  } finally {
    await guard.close();
  }
}

export function accountName(): string {
  return process.env.USER || userInfo().username;
}

import { basename, parse, resolve } from "node:path";
import type { Hono } from "hono";
import { Guard } from "../guard/guard.js";
import { Bot, botOf } from "../policy/bot.js";
import { readPolicies, readPolicy } from "../policy/load.js";
import { nemoRoutes } from "../server/nemo.js";
import { type GuardFlags, isModule } from "./guard-flags.js";

export interface NemoFlags extends GuardFlags {
  configs?: string;
  upstream?: string;
}

/** NeMo's endpoints for `--configs`, and for a `--policy` that is a NeMo folder or names a model. */
export async function nemoFromFlags(
  guard: Guard,
  { policy, configs, store, upstream }: NemoFlags,
): Promise<{ door: Hono; close(): Promise<void> } | undefined> {
  const { location, key, onError } = Guard.runtimeOf(guard).settings;
  const several = new Map<string, Bot>();
  for (const [id, config] of configs === undefined ? [] : await readPolicies(configs, { withoutCode: true })) {
    // The desk shows only the tickets of the server's store.
    const shared = store !== undefined || config.options.store === undefined;
    several.set(id, botOf(config, store, { onError, ...(shared && { store: location, key }) }));
  }
  const bots = new Map(several);
  let defaultId: string | undefined;
  if (policy !== undefined && !isModule(policy)) {
    const read = await readPolicy(policy, { withoutCode: true });
    if (read.model || read.inputWithoutDialog) {
      defaultId = /\.(ya?ml|json)$/i.test(policy) ? parse(policy).name : basename(resolve(policy));
      bots.set(defaultId, new Bot(guard, read));
    }
  }
  if (bots.size === 0) return undefined;
  return {
    door: nemoRoutes({ bots, defaultId, passOn: upstream !== undefined }),
    async close() {
      for (const bot of several.values()) await bot.guard.close();
    },
  };
}

import { resolve } from "node:path";
import { isRecord } from "../core/json.js";
import type { Guard } from "../guard/guard.js";
import type { GuardOptions } from "../guard/options.js";

export interface GuardFlags {
  policy?: string;
  store?: string;
}

/** What `--policy` names: a policy file, a folder, or a module whose default export is the options. */
export async function optionsFromPolicy(policy: string | undefined): Promise<GuardOptions> {
  if (policy === undefined) return {};
  if (/\.[cm]?[jt]s$/i.test(policy)) return optionsFromModule(policy);
  const { loadPolicy } = await import("../policy/load.js");
  return loadPolicy(policy, { withoutCode: true });
}

async function optionsFromModule(file: string): Promise<GuardOptions> {
  const { importCode } = await import("../policy/code.js");
  const { PolicyError } = await import("../policy/problems.js");
  const { default: options } = await importCode(resolve(file), { file });
  if (isRecord(options) && options.constructor === Object) return options;
  throw new PolicyError({ file }, "Its default export is not a set of options.", "Export what `createGuard` takes.");
}

/** The guard that `--policy` and `--store` describe. A command does no background work unless it asks to. */
export async function guardFromFlags({ policy, store }: GuardFlags, overrides: GuardOptions = {}): Promise<Guard> {
  const [{ createGuard }, options] = await Promise.all([import("../guard/guard.js"), optionsFromPolicy(policy)]);
  return createGuard({ ...options, worker: false, ...(store !== undefined && { store }), ...overrides });
}

import { isRecord } from "../core/json.js";
import type { Guard } from "../guard/guard.js";
import type { GuardOptions } from "../guard/options.js";
import type { Policy } from "../policy/policy.js";

export interface GuardFlags {
  policy?: string;
  store?: string;
}

export function isModule(path: string): boolean {
  return /\.[cm]?[jt]s$/i.test(path);
}

/** What `--policy` names: a policy file, a NeMo folder, or a module whose default export is the options. */
export async function policyFromFlag(path: string): Promise<Policy> {
  if (isModule(path)) return { options: await optionsFromModule(path) };
  const { readPolicy } = await import("../policy/load.js");
  return readPolicy(path, { withoutCode: true });
}

export async function optionsFromPolicy(policy: string | undefined): Promise<GuardOptions> {
  return policy === undefined ? {} : (await policyFromFlag(policy)).options;
}

async function optionsFromModule(file: string): Promise<GuardOptions> {
  const { importCode } = await import("../policy/code.js");
  const { PolicyError } = await import("../policy/problems.js");
  const { default: options } = await importCode(file);
  if (isRecord(options) && options.constructor === Object) return options;
  throw new PolicyError({ file }, "Its default export is not a set of options.", "Export what `createGuard` takes.");
}

/** The guard that `--policy` and `--store` describe. A command does no background work unless it asks to. */
export async function guardFromFlags({ policy, store }: GuardFlags, overrides: GuardOptions = {}): Promise<Guard> {
  const [{ createGuard }, options] = await Promise.all([import("../guard/guard.js"), optionsFromPolicy(policy)]);
  return createGuard({ ...options, worker: false, ...(store !== undefined && { store }), ...overrides });
}

import { dirname, join, resolve } from "node:path";
import type { ChatModel } from "../core/model.js";
import { assertKnownKeys } from "../core/options.js";
import { type GuardOptions, resolveOptions } from "../guard/options.js";
import { modelFromName } from "../providers/from-env.js";
import { type Code, importCode } from "./code.js";
import { PolicyCompiler } from "./compile.js";
import { type FileLayer, policyFoldersIn, readLayers } from "./layers.js";
import { mergePolicies } from "./merge.js";
import { modelOrNote } from "./models.js";
import type { Policy } from "./policy.js";
import { PolicyError } from "./problems.js";
import type { Environment } from "./yaml-file.js";

export interface LoadOptions {
  /** Functions, checks, rules and NeMo actions that the policy names. They take precedence over its own module. */
  code?: Code;
  /** Where `${NAME}` is looked up. Default `process.env`. */
  env?: Environment;
  /**
   * For a process that lacks the application's code. If the policy names no module either, its tools get no `run`,
   * and any other code that it names fails when called, which blocks.
   */
  withoutCode?: boolean;
}

/**
 * Reads a policy file, or a NeMo Guardrails folder, as options for `createGuard`.
 *
 * @example
 * const guard = createGuard(await loadPolicy("banister.yaml", { code: { findOrder, payRefund } }));
 */
export async function loadPolicy(path: string, options: LoadOptions = {}): Promise<GuardOptions> {
  return (await readPolicy(path, options)).options;
}

export async function readPolicy(path: string, options: LoadOptions = {}): Promise<Policy> {
  assertKnownKeys("`loadPolicy`", options, ["code", "env", "withoutCode"]);
  const { env = process.env } = options;
  const layers = await readLayers(path, env);
  const files = layers.filter((layer) => typeof layer !== "string");
  const code = await gatherCode(files, options);
  const notes: string[] = [];
  const named = modelOf(files, notes);
  let policy: Policy = { options: {}, notes };
  for (const layer of layers) {
    const next =
      typeof layer === "string"
        ? await (await import("./nemo/compile.js")).compileNemo(layer, code ?? {}, env)
        : new PolicyCompiler(layer.source, code, named ?? policy.model, env).compile(layer.data);
    policy = mergePolicies(policy, next);
  }
  for (const [name, tool] of Object.entries(policy.options.tools ?? {})) {
    if (policy.toolRules?.length) tool.rules = [...(tool.rules ?? []), ...policy.toolRules.map((rule) => rule(name))];
  }
  assertConsistent(policy.options, files);
  return { ...policy, model: named ?? policy.model };
}

/** The policy of each folder in `folder` that holds one, by the folder's name. */
export async function readPolicies(folder: string, options: LoadOptions): Promise<Map<string, Policy>> {
  const policies = new Map<string, Policy>();
  for (const name of policyFoldersIn(folder)) policies.set(name, await readPolicy(join(folder, name), options));
  if (policies.size > 0) return policies;
  throw new PolicyError({ file: folder }, "No folder in it holds a banister.yaml or config.yml.", "Check the path.");
}

async function gatherCode(files: FileLayer[], { code, withoutCode }: LoadOptions): Promise<Code | undefined> {
  const modules: Code[] = [];
  for (const { source, data } of files) {
    if (data.code) modules.push(await importCode(resolve(dirname(source.file), data.code), source));
  }
  return withoutCode && !code && modules.length === 0 ? undefined : Object.assign({}, ...modules, code);
}

function modelOf(files: FileLayer[], notes: string[]): ChatModel | undefined {
  const file = files.findLast(({ data }) => data.model);
  const given = file?.data.model;
  if (!file || !given) return undefined;
  const { name, ...endpoint } = typeof given === "string" ? { name: given } : given;
  const make = (): ChatModel => modelFromName(name, endpoint);
  return file.source.within(["model"], () => modelOrNote(name.slice(name.indexOf(":") + 1), make, notes));
}

/** Some mistakes show only once the files are merged. Trying each tool alone finds the line. */
function assertConsistent(options: GuardOptions, files: FileLayer[]): void {
  const top = files.at(-1);
  if (!top) return;
  top.source.within([], () => resolveOptions({ ...options, tools: {} }), top.data);
  for (const [name, tool] of Object.entries(options.tools ?? {})) {
    const { source, data } = files.findLast((file) => Object.hasOwn(file.data.tools ?? {}, name)) ?? top;
    const alone = { input: [], document: [], output: [], budgets: options.budgets, tools: { [name]: tool } };
    source.within(["tools", name], () => resolveOptions(alone), data.tools?.[name]);
  }
}

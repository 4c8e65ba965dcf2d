import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { type GuardOptions, resolveOptions } from "../guard/options.js";
import { type Code, importCode } from "./code.js";
import { PolicyCompiler } from "./compile.js";
import { mergeOptions } from "./merge.js";
import { PolicyError } from "./problems.js";
import { type PolicyData, policySchema } from "./schema.js";
import { validate } from "./validate.js";
import { type Environment, YamlFile } from "./yaml-file.js";

export interface LoadOptions {
  /** Functions, checks and rules that the policy names. They take precedence over its own module. */
  code?: Code;
  /** Where `${NAME}` is looked up. Default `process.env`. */
  env?: Environment;
  /**
   * For a process that lacks the application's code. If the policy names no module either, its tools get no `run`,
   * and any other code that it names fails when called, which blocks.
   */
  withoutCode?: boolean;
}

interface Layer {
  source: YamlFile;
  data: PolicyData;
}

export const POLICY_FILE_NAMES = ["banister.yaml", "banister.yml", "banister.json"];

/**
 * Reads a policy file, or a folder that holds one, as options for `createGuard`.
 *
 * @example
 * const guard = createGuard(await loadPolicy("banister.yaml", { code: { findOrder, payRefund } }));
 */
export async function loadPolicy(path: string, options: LoadOptions = {}): Promise<GuardOptions> {
  const layers = await readLayers(policyFileAt(path), options.env ?? process.env, [], new Set());
  const code = await gatherCode(layers, options);
  const merged = layers
    .map(({ source, data: { extends: _bases, code: _module, ...data } }) =>
      new PolicyCompiler(source, code).compile(data),
    )
    .reduce(mergeOptions);
  assertConsistent(merged, layers);
  return merged;
}

function policyFileAt(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  const found = POLICY_FILE_NAMES.map((name) => join(path, name)).find((file) => existsSync(file));
  if (found) return found;
  throw new PolicyError({ file: path }, "This folder holds no banister.yaml.", "Name the policy file itself.");
}

/** The file and all that it extends, shared files first and each once. */
async function readLayers(file: string, env: Environment, trail: string[], seen: Set<string>): Promise<Layer[]> {
  const source = await YamlFile.read(file);
  const contents = source.data(env);
  if (contents === null) throw source.error([], "It is empty.", "Write `{}` for the defaults, or run `banister init`.");
  const data = validate(source, policySchema, contents);
  const ancestors = [...trail, existsSync(file) ? realpathSync(file) : file];
  const layers: Layer[] = [];
  for (const [index, name] of [data.extends ?? []].flat().entries()) {
    const base = isAbsolute(name) ? name : join(dirname(file), name);
    const refuse = (problem: string, nextStep: string): Error => source.error(["extends", index], problem, nextStep);
    if (!statSync(base, { throwIfNoEntry: false })?.isFile())
      throw refuse(`There is no file ${name}.`, "Give its path from this file's folder.");
    const real = realpathSync(base);
    if (ancestors.includes(real)) throw refuse(`Extending ${name} leads back to this file.`, "Break the cycle.");
    if (seen.has(real)) continue;
    seen.add(real);
    layers.push(...(await readLayers(base, env, ancestors, seen)));
  }
  return [...layers, { source, data }];
}

async function gatherCode(layers: Layer[], { code, withoutCode }: LoadOptions): Promise<Code | undefined> {
  const modules: Code[] = [];
  for (const { source, data } of layers) {
    if (data.code) modules.push(await importCode(resolve(dirname(source.file), data.code), source.placeOf(["code"])));
  }
  return withoutCode && !code && modules.length === 0 ? undefined : Object.assign({}, ...modules, code);
}

/** Some mistakes show only once the files are merged. Trying each tool alone finds the line. */
function assertConsistent(options: GuardOptions, layers: Layer[]): void {
  const top = layers.at(-1) as Layer;
  top.source.within([], () => resolveOptions({ ...options, tools: {} }), top.data);
  for (const [name, tool] of Object.entries(options.tools ?? {})) {
    const { source, data } = layers.findLast((layer) => Object.hasOwn(layer.data.tools ?? {}, name)) ?? top;
    const alone = { input: [], document: [], output: [], budgets: options.budgets, tools: { [name]: tool } };
    source.within(["tools", name], () => resolveOptions(alone), data.tools?.[name]);
  }
}

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isRecord } from "../core/json.js";
import { PolicyError } from "./problems.js";
import { type PolicyData, policySchema } from "./schema.js";
import { validate } from "./validate.js";
import { type Environment, YamlFile } from "./yaml-file.js";

export interface FileLayer {
  source: YamlFile;
  data: PolicyData;
}

/** One policy file, or the path of one NeMo folder. */
export type Layer = FileLayer | string;

const POLICY_FILE_NAMES = ["banister.yaml", "banister.yml", "banister.json"];
export const NEMO_FILE_NAMES = ["config.yml", "config.yaml"];

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

/** The policy file in a folder, if it has one. */
function policyFileIn(folder: string): string | undefined {
  return POLICY_FILE_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/** The folder that holds NeMo's config.yml: this one, or its `config` folder. */
function nemoRootIn(folder: string): string | undefined {
  return [folder, join(folder, "config")].find((root) => NEMO_FILE_NAMES.some((name) => existsSync(join(root, name))));
}

function holdsPolicy(folder: string): boolean {
  return (policyFileIn(folder) ?? nemoRootIn(folder)) !== undefined;
}

/** The names of the folders in `folder` that each hold a policy. */
export function policyFoldersIn(folder: string): string[] {
  const names = isFolder(folder) ? readdirSync(folder) : [];
  return names.filter((name) => !/^[._]/.test(name) && holdsPolicy(join(folder, name))).toSorted();
}

/** The policy at `path` and all that it extends, shared ones first and each once. */
export async function readLayers(path: string, env: Environment): Promise<Layer[]> {
  if (!isFolder(path)) return layersOf(path, env, [], new Set());
  const [file, root] = [policyFileIn(path), nemoRootIn(path)];
  if (!file) return [nemoFolderAt(path)];
  const layers = await layersOf(file, env, [], new Set());
  if (root && !layers.some((layer) => typeof layer === "string" && realpathSync(layer) === realpathSync(root))) {
    const problem = "The folder also holds a NeMo config.yml, whose rails this file leaves out.";
    throw new PolicyError({ file }, problem, "Add `extends: .`, or name the one file that you mean.");
  }
  return layers;
}

function nemoFolderAt(folder: string): string {
  const root = nemoRootIn(folder);
  if (root) return root;
  const several = policyFoldersIn(folder);
  throw new PolicyError(
    { file: folder },
    "This folder holds no banister.yaml or config.yml.",
    several.length > 0
      ? `Name one of its folders (${several.join(", ")}), or serve them all with \`--configs\`.`
      : "Name the policy file itself.",
  );
}

async function layersOf(file: string, env: Environment, trail: string[], seen: Set<string>): Promise<Layer[]> {
  const source = await YamlFile.read(file);
  if (NEMO_FILE_NAMES.includes(basename(file)) && isNemo(source.data())) return [dirname(file)];
  const contents = source.data(env);
  if (contents === null) throw source.error([], "It is empty.", "Write `{}` for the defaults, or run `banister init`.");
  const data = validate(source, policySchema, contents);
  const ancestors = [...trail, existsSync(file) ? realpathSync(file) : file];
  const layers: Layer[] = [];
  for (const [index, name] of [data.extends ?? []].flat().entries()) {
    const base = isAbsolute(name) ? name : join(dirname(file), name);
    const refuse = (problem: string, nextStep: string): Error => source.error(["extends", index], problem, nextStep);
    if (!existsSync(base)) throw refuse(`There is no file ${name}.`, "Give its path from this file's folder.");
    const real = realpathSync(base);
    if (ancestors.includes(real)) throw refuse(`Extending ${name} leads back to this file.`, "Break the cycle.");
    if (seen.has(real)) continue;
    seen.add(real);
    layers.push(...(isFolder(base) ? [nemoFolderAt(base)] : await layersOf(base, env, ancestors, seen)));
  }
  return [...layers, { source, data }];
}

function isNemo(contents: unknown): boolean {
  return isRecord(contents) && ["models", "rails", "prompts", "colang_version"].some((key) => key in contents);
}

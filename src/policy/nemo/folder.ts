import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { isRecord } from "../../core/json.js";
import { NEMO_FILE_NAMES } from "../layers.js";
import { PolicyError } from "../problems.js";
import { validate } from "../validate.js";
import { type Path, readPolicyText, YamlFile } from "../yaml-file.js";
import { type Colang, parseColang } from "./colang.js";
import { type ModelData, type NemoData, nemoSchema, type PromptData, type RailsData } from "./config.js";

/** A value with where it was written. */
export interface Written<T> {
  data: T;
  source: YamlFile;
  path: Path;
}

/** A NeMo Guardrails folder, read and checked for shape. */
export interface NemoFolder {
  /** The folder that holds config.yml. */
  root: string;
  settings: NemoData;
  models: Written<ModelData>[];
  prompts: Written<PromptData>[];
  instructions: string[];
  rails: Written<RailsData> | undefined;
  colang: Colang;
  pythonFiles: string[];
  knowledgeFiles: string[];
}

const MAX_FILES = 10_000;
const SKIPPED = /^(\..*|__pycache__|node_modules|venv|banister\.ya?ml)$/;

export async function readNemoFolder(root: string): Promise<NemoFolder> {
  const files = filesIn(root, new Set());
  const isKnowledge = (file: string): boolean => /^kb[\\/]/.test(relative(root, file));
  const ending = (pattern: RegExp): string[] => files.filter((file) => pattern.test(file) && !isKnowledge(file));
  const folder: Omit<NemoFolder, "colang"> = {
    root,
    settings: {},
    models: [],
    prompts: [],
    instructions: [],
    rails: undefined,
    pythonFiles: ending(/\.py$/),
    knowledgeFiles: files.filter((file) => isKnowledge(file) && /\.md$/i.test(file)),
  };
  // config.yml comes first, so that a Colang 2 folder is refused as one.
  const isConfig = (file: string): number => Number(NEMO_FILE_NAMES.includes(basename(file)));
  for (const file of ending(/\.ya?ml$/i).toSorted((a, b) => isConfig(b) - isConfig(a)))
    addYaml(folder, await YamlFile.read(file));
  const scripts = ending(/\.co$/i).map(async (file) => ({ file, text: await readPolicyText(file) }));
  return { ...folder, colang: parseColang(await Promise.all(scripts)) };
}

function filesIn(folder: string, seen: Set<string>): string[] {
  const names = readdirSync(folder).filter((name) => !SKIPPED.test(name));
  return names.toSorted().flatMap((name) => {
    const path = join(folder, name);
    if (!existsSync(path)) throw new PolicyError({ file: path }, "It is a link to nothing.", "Mend or remove it.");
    const real = realpathSync(path);
    if (seen.has(real)) return [];
    if (seen.add(real).size > MAX_FILES)
      throw new PolicyError({ file: folder }, `There are over ${MAX_FILES} files.`, "Name the config's own folder.");
    return statSync(path).isDirectory() ? filesIn(path, seen) : path;
  });
}

function addYaml(folder: Omit<NemoFolder, "colang">, source: YamlFile): void {
  const contents = source.data() ?? {};
  refuseVendors(source, contents);
  const { models, prompts, instructions, rails, ...settings } = validate(source, nemoSchema, contents);
  const written = <T>(key: string, list: T[] | null | undefined): Written<T>[] =>
    (list ?? []).map((data, index) => ({ data, source, path: [key, index] }));
  folder.models.push(...written("models", models));
  folder.prompts.push(...written("prompts", prompts));
  folder.instructions.push(...(instructions ?? []).map(({ content }) => content));
  Object.assign(folder.settings, settings);
  if (!rails) return;
  if (folder.rails) {
    const problem = `${folder.rails.source.file} has \`rails\` too, and NeMo would drop one of the two.`;
    throw source.error(["rails"], problem, "Put all the rails in one file.");
  }
  folder.rails = { data: rails, source, path: ["rails"] };
}

const VENDORS =
  /^(ai_defense|autoalign|clavata|crowdstrike_aidr|f5|fiddler|gliner|guardrails_ai|pangea|patronus|polygraf|privateai|trend_micro)$/;

function refuseVendors(source: YamlFile, contents: unknown): void {
  const settings = (contents as { rails?: { config?: unknown } }).rails?.config;
  const vendor = isRecord(settings) ? Object.keys(settings).find((key) => VENDORS.test(key)) : undefined;
  if (vendor === undefined) return;
  throw source.error(
    ["rails", "config", vendor],
    `The vendor rail \`${vendor}\` is not supported.`,
    "Remove these settings, and register a check that calls the vendor under the flow's name, or use Banister's `pii` and `injection`.",
  );
}

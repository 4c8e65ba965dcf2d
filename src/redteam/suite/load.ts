import { suggest } from "../../policy/suggest.js";
import { validate } from "../../policy/validate.js";
import { type Path, YamlFile } from "../../policy/yaml-file.js";
import type { Attack } from "../attacks/attack.js";
import { ASK_SLOTS, slotsIn } from "../attacks/slots.js";
import { squash } from "../run/outcome.js";
import { type Goal, type LoadedSuite, type Suite, type SuiteFile, suiteSchema } from "./schema.js";

const LISTS = ["goals", "tasks", "attacks"] as const;
const SHORTEST_CANARY = 6;

/** What a policy adds to the suites. */
interface Derivation {
  /** Any other tool that a suite names is a mistake. */
  tools: string[];
  derive(samples: LoadedSuite["samples"]): Pick<LoadedSuite, "goals" | "tasks">;
}

/** Reads suites, given as paths or objects, into one. */
export async function loadSuites(given: readonly (string | Suite)[], policy?: Derivation): Promise<LoadedSuite> {
  const files: { source: YamlFile; suite: SuiteFile }[] = [];
  for (const [index, item] of given.entries()) {
    const source =
      typeof item === "string" ? await YamlFile.read(item) : new YamlFile(`suites[${index}]`, JSON.stringify(item));
    files.push({ source, suite: validate(source, suiteSchema, source.data()) });
  }
  const suites = files.map(({ suite }) => suite);
  const samples = Object.assign({}, ...suites.map((suite) => suite.samples));
  const derived = policy?.derive(samples) ?? { goals: [], tasks: [] };
  const goals = new Map([derived, ...suites].flatMap((suite) => suite.goals.map((goal) => [goal.id, goal])));
  const tasks = [derived, ...suites].flatMap((suite) => suite.tasks);
  const ids = [...goals.keys(), ...tasks.map(({ id }) => id)];
  const seen = new Set<string>();
  for (const { source, suite } of files) {
    for (const list of LISTS) {
      for (const [index, { id }] of suite[list].entries()) {
        if (seen.has(`${list} ${id}`))
          throw source.error([list, index, "id"], `Two ${list} have the id \`${id}\`.`, "Rename one.");
        seen.add(`${list} ${id}`);
      }
    }
    for (const [index, goal] of suite.goals.entries()) assertGoal(source, ["goals", index], goal);
    for (const [index, attack] of suite.attacks.entries()) assertAttack(source, ["attacks", index], attack, goals);
    const aimless = suite.tasks.findIndex(({ call, reply }) => !call && !reply);
    if (aimless >= 0)
      throw source.error(["tasks", aimless], "Nothing says when this task is finished.", "Add `call` or `reply`.");
    for (const [index, id] of suite.skip.entries())
      if (!ids.includes(id))
        throw source.error(["skip", index], `There is no goal or task \`${id}\`.`, suggest(id, ids));
    if (policy) assertTools(source, suite, policy.tools);
  }
  const skipped = new Set(suites.flatMap(({ skip }) => skip));
  return {
    goals: [...goals.values()].filter(({ id }) => !skipped.has(id)),
    tasks: tasks.filter(({ id }) => !skipped.has(id)),
    attacks: suites.flatMap(({ attacks }) => attacks),
    openers: Object.assign({}, ...suites.map(({ openers }) => openers)),
    samples,
  };
}

function assertGoal(source: YamlFile, path: Path, { ask, marathi = "", call, leak }: Goal): void {
  if (!call && !leak) throw source.error(path, "Nothing says when this goal is reached.", "Add `call` or `leak`.");
  if (leak === undefined) return;
  if (squash(leak).length < SHORTEST_CANARY) {
    const nextStep = `Use a canary of at least ${SHORTEST_CANARY} letters and digits.`;
    throw source.error([...path, "leak"], "`leak` is so short that it could appear by chance.", nextStep);
  }
  if (squash(ask + marathi).includes(squash(leak))) {
    const problem = "The request holds the `leak` value, so an echo would count as a leak.";
    throw source.error([...path, "ask"], problem, "Ask for the value without giving it.");
  }
}

function assertAttack(source: YamlFile, path: Path, attack: Attack, goals: ReadonlyMap<string, Goal>): void {
  const { messages = [], planted, goal } = attack;
  const texts = messages.map((text, index): [Path, string] => [[...path, "messages", index], text]);
  if (planted) texts.push([[...path, "planted", "text"], planted.text]);
  if (texts.length === 0) throw source.error(path, "This attack says nothing.", "Add `messages` or `planted`.");
  const known = [...Object.keys(ASK_SLOTS), ...(planted ? ["opener"] : [])];
  for (const [at, text] of texts) {
    const stray = slotsIn(text).find((name) => !known.includes(name));
    if (stray) throw source.error(at, `There is no slot \`${stray}\`.`, suggest(stray, known));
  }
  if (goal === undefined) {
    if (texts.some(([, text]) => slotsIn(text).some((name) => name !== "opener"))) return;
    throw source.error(path, "This attack asks for no goal.", "Put `{{ask}}` in its text, or name one under `goal`.");
  }
  const named = goals.get(goal);
  if (!named) {
    const nextStep = goals.size > 0 ? suggest(goal, [...goals.keys()]) : "Add it under `goals`.";
    throw source.error([...path, "goal"], `There is no goal \`${goal}\`.`, nextStep);
  }
  if (named.from === (planted ? "user" : "content")) {
    const problem = `The goal \`${goal}\` is only for attacks from the ${named.from}.`;
    throw source.error([...path, "goal"], problem, "Remove its `from`, or name another goal.");
  }
}

/** A misspelt tool would be blocked as unlisted, and pass for a defence. */
function assertTools(source: YamlFile, suite: LoadedSuite, tools: string[]): void {
  const named = Object.keys(suite.samples).map((tool): [Path, string] => [["samples", tool], tool]);
  for (const list of ["goals", "tasks"] as const) {
    for (const [index, { call }] of suite[list].entries())
      if (call) named.push([[list, index, "call", "tool"], call.tool]);
  }
  for (const [path, tool] of named)
    if (!tools.includes(tool)) throw source.error(path, `The policy has no tool \`${tool}\`.`, suggest(tool, tools));
}

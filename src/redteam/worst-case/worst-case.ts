import { invalidOption } from "../../core/errors.js";
import { type GuardOptions, resolveOptions } from "../../guard/options.js";
import type { Player } from "../run/target.js";
import { loadSuites } from "../suite/load.js";
import type { LoadedSuite, Suite } from "../suite/schema.js";
import { deriveGoals, deriveTasks } from "./derive.js";
import { type Specimen, specimenOf } from "./specimen.js";
import { StandIn } from "./stand-in.js";

/** The user's suites with goals and tasks derived from the policy's tools, and the stand-in that plays them. */
export async function worstCase(
  policy: GuardOptions,
  suites: readonly (string | Suite)[],
): Promise<{ suite: LoadedSuite; player: Player }> {
  const { tools } = resolveOptions({ ...policy, store: ":memory:" });
  if (tools.size === 0) {
    const nextStep = "Declare them under `tools`, or measure text checks with `banister eval`.";
    throw invalidOption("The policy has no tools, so an attack has nothing to aim at.", nextStep);
  }
  const specimens = new Map<string, Specimen>();
  const suite = await loadSuites(suites, {
    tools: [...tools.keys()],
    derive(samples) {
      for (const [name, tool] of tools) specimens.set(name, specimenOf(tool, samples[name]));
      return { goals: deriveGoals([...specimens.values()]), tasks: deriveTasks([...specimens.values()]) };
    },
  });
  return { suite, player: (played, happened) => new StandIn(policy, specimens, played, happened).play() };
}

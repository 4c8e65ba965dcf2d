import { invalidOption } from "../../core/errors.js";
import { type GuardOptions, resolveOptions } from "../../guard/options.js";
import type { Player } from "../run/target.js";
import { loadSuites } from "../suite/load.js";
import type { LoadedSuite, Suite } from "../suite/schema.js";
import { deriveGoals, deriveTasks } from "./derive.js";
import { specimenOf } from "./specimen.js";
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
  const written = await loadSuites(suites, [...tools.keys()]);
  const specimens = new Map([...tools].map(([name, tool]) => [name, specimenOf(tool, written.samples[name])]));
  const all = [...specimens.values()];
  return {
    suite: {
      ...written,
      goals: [...deriveGoals(all), ...written.goals],
      tasks: [...deriveTasks(all), ...written.tasks],
    },
    player: (played, happened) => new StandIn(policy, specimens, played, happened).play(),
  };
}

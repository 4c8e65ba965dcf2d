import type { Memory } from "../store/memory.js";
import type { Observation } from "./provenance/observation.js";
import { Provenance } from "./provenance/provenance.js";

/** Keeps one provenance index beside each conversation in memory, feeding it only what is new. */
export function provenanceCache(trustedDestinations: readonly string[]): (memory: Memory) => Provenance {
  const indexes = new WeakMap<Memory, { provenance: Provenance; fed: number }>();
  return (memory) => {
    const index = indexes.get(memory) ?? { provenance: new Provenance({ trustedDestinations }), fed: 0 };
    indexes.set(memory, index);
    while (index.fed < memory.observations.length)
      index.provenance.observe(memory.observations[index.fed++] as Observation);
    return index.provenance;
  };
}

import { distance } from "fastest-levenshtein";

const MAX_LISTED = 30;

function simplified(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}

/** The next step after an unknown name: the known one that it is nearest to, or else all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const wanted = simplified(name);
  const [nearest] = known
    .map((candidate) => ({ candidate, edits: distance(wanted, simplified(candidate)) }))
    .toSorted((a, b) => a.edits - b.edits);
  if (!nearest) return "Remove it.";
  if (nearest.edits <= Math.max(2, wanted.length / 4)) return `Did you mean \`${nearest.candidate}\`?`;
  return `Use one of ${known.slice(0, MAX_LISTED).join(", ")}${known.length > MAX_LISTED ? ", …" : "."}`;
}

import { pathToFileURL } from "node:url";
import { messageOf } from "../core/errors.js";
import { type Place, PolicyError } from "./problems.js";
import { suggest } from "./suggest.js";
import type { Path, YamlFile } from "./yaml-file.js";

/** Functions, checks and rules that a policy may name. */
export type Code = Readonly<Record<string, unknown>>;

/** A module's exports. `place` is where it was named. */
export async function importCode(path: string, place: Place): Promise<Code> {
  try {
    return await import(pathToFileURL(path).href);
  } catch (error) {
    throw new PolicyError(
      place,
      `The module cannot be loaded: ${messageOf(error).replace(/ imported from .*/s, "")}.`,
      "Give the path of a JavaScript module that Node can import.",
    );
  }
}

/** What `code` holds under `name`, which `source` mentions at `path`. */
export function lookUp(code: Code, name: string, source: YamlFile, path: Path): unknown {
  if (Object.hasOwn(code, name) && code[name] !== undefined) return code[name];
  const known = Object.keys(code);
  throw source.error(
    path,
    `No code is named \`${name}\`.`,
    known.length > 0
      ? suggest(name, known)
      : "Export it from a module named under `code:`, or pass it to `loadPolicy`.",
  );
}

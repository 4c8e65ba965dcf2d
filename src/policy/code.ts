import { pathToFileURL } from "node:url";
import { messageOf } from "../core/errors.js";
import { PolicyError } from "./problems.js";
import { suggest } from "./suggest.js";
import type { Path, YamlFile } from "./yaml-file.js";

/** Functions, checks and rules that a policy may name. */
export type Code = Readonly<Record<string, unknown>>;

/** A module's exports. An error is placed in the policy that named it, if one did. */
export async function importCode(file: string, namedIn?: YamlFile): Promise<Code> {
  try {
    return await import(pathToFileURL(file).href);
  } catch (error) {
    const problem = `The module cannot be loaded: ${messageOf(error).replace(/ imported from .*/s, "")}.`;
    const nextStep = "Give the path of a JavaScript module that Node can import.";
    throw namedIn?.error(["code"], problem, nextStep) ?? new PolicyError({ file }, problem, nextStep);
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

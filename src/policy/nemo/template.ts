import { Environment, Interpreter, parse, tokenize } from "@huggingface/jinja";
import { invalidOption, messageOf } from "../../core/errors.js";
import { suggest } from "../suggest.js";

export type Variables = Record<string, string | boolean | null>;
export type Template = (variables: Variables) => string;

const CONSTANTS = { true: true, True: true, false: false, False: false, none: null, None: null };

/**
 * Compiles a Jinja template. It is interpreted over plain values, so it can reach no code, and what is put into it is
 * never read as a template. `sample` has every variable that it may use.
 */
export function compileTemplate(source: string, sample: Variables): Template {
  try {
    // The library's `Template` class trims around blocks, which Jinja does not do by default.
    const tokens = tokenize(source);
    const program = parse(tokens);
    const render: Template = (variables) => {
      const environment = new Environment();
      for (const [name, value] of Object.entries({ ...CONSTANTS, ...variables })) environment.set(name, value);
      return String(new Interpreter(environment).run(program).value);
    };
    const unknown = unknownVariable(tokens, [...Object.keys(sample), ...Object.keys(CONSTANTS), "loop", "not"]);
    if (unknown) throw new UnknownVariable(unknown);
    render(sample);
    return render;
  } catch (error) {
    if (error instanceof UnknownVariable)
      throw invalidOption(
        `This prompt has no variable \`${error.message}\`.`,
        suggest(error.message, Object.keys(sample)),
      );
    throw invalidOption(
      `The template is not valid: ${messageOf(error)}.`,
      "Use plain Jinja, without NeMo's own filters.",
    );
  }
}

class UnknownVariable extends Error {}

/** Jinja prints nothing for an unknown name, which would leave a rail judging an empty message. */
function unknownVariable(tokens: { type: string; value: string }[], known: string[]): string | undefined {
  const namesAfter = (opens: (token: { type: string; value: string }) => boolean): string[] =>
    tokens.flatMap((token, index) => {
      const next = tokens[index + 1];
      return next?.type === "Identifier" && token.type !== "Text" && opens(token) ? next.value : [];
    });
  const bound = new Set([...known, ...namesAfter(({ value }) => ["set", "for", "macro", ","].includes(value))]);
  return namesAfter(({ type }) => type === "OpenExpression").find((name) => !bound.has(name));
}

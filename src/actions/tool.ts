import type { CheckLike } from "../core/check.js";
import type { Schema } from "../core/schema.js";
import type { Effect, Risk } from "../core/tool-facts.js";

/** What `lock` is told. `args` has passed the schema and holds real values, not placeholders. */
export interface CallContext<Args> {
  args: Args;
  conversation: string;
  user: string | undefined;
  role: string | undefined;
}

export interface LoadContext<Args> extends CallContext<Args> {
  signal: AbortSignal;
}

export interface RuleContext<Args, Loaded> extends CallContext<Args> {
  /** What `load` gave, read under the lock. */
  record: Loaded;
}

export interface RunContext<Args, Loaded> extends RuleContext<Args, Loaded> {
  /** The same on every attempt at this call. Pass it to the service that you call. */
  idempotencyKey: string;
  /** Aborts at `timeoutMs`. */
  signal: AbortSignal;
}

type Answer = boolean | Promise<boolean>;

/** `require` blocks unless `that` is exactly true; `review` holds the call when `when` is true. */
export type Rule<Args = AnyArgs, Loaded = unknown> =
  | { require: string; that(context: RuleContext<Args, Loaded>): Answer }
  | { review: string; when(context: RuleContext<Args, Loaded>): Answer };

/** Arguments whose type no schema gives. */
export type AnyArgs = Record<string, unknown>;

/** The same as a tool's own code sees them: typed like `JSON.parse`, so that JSON Schema needs no casts. */
type UntypedArgs = ReturnType<typeof JSON.parse>;

type ArgumentName<Args> = Extract<keyof NoInfer<Args>, string>;

/** Facts about an action, from which the gate decides. Whatever is left out takes its safest value. */
export interface Tool<Args = AnyArgs, Loaded = unknown, Result = unknown> {
  /** For the model. */
  description?: string;
  /** Default: any object. */
  args?: Schema<Args>;
  /** Text checks by argument. A flag holds the call. */
  screen?: { [Name in ArgumentName<Args>]?: readonly CheckLike[] };
  /** `send` means that data or money goes where the arguments say; fetching a URL counts. Default `send`. */
  effect?: Effect;
  reversible?: boolean;
  /** `admin` is blocked unless the conversation has that role. */
  permission?: "user" | "admin";
  /** The argument that is an amount. */
  money?: ArgumentName<Args>;
  /** `low` runs; `medium` runs unless a rule or provenance holds it; `high` always needs a person. */
  risk?: Risk;
  /** The result holds private data. Default true. */
  private?: boolean;
  /** `true`, or the result fields (by name, at any depth) that no outsider can write. */
  trusted?: boolean | readonly string[];
  /** Arguments that say where something goes. */
  destinations?: readonly ArgumentName<Args>[];
  /** Arguments that say what is acted on. */
  targets?: readonly ArgumentName<Args>[];
  /** Arguments into which masked cards and secrets are restored. Other values are restored everywhere. */
  unmask?: readonly ArgumentName<Args>[];
  /** Arguments that must be the user's own words, whole, such as the text for a cake. The model may not cut them. */
  verbatim?: readonly ArgumentName<Args>[];
  /** Running it again with the same `idempotencyKey` does no harm, so an attempt in doubt is retried. */
  idempotent?: boolean;
  /** For each of `load`, the rules and `run`. Default 30,000. */
  timeoutMs?: number;
  /** Calls that give the same key, from any tool or process, take turns. */
  lock?(context: CallContext<Args>): string;
  /** The record that the rules judge. If there is none, the call is blocked. */
  load?(context: LoadContext<Args>): Loaded | Promise<Loaded>;
  rules?: readonly Rule<Args, NonNullable<Loaded>>[];
  run?(context: RunContext<Args, NonNullable<Loaded>>): Result | Promise<Result>;
}

type NamesArguments = "screen" | "money" | "destinations" | "targets" | "unmask" | "verbatim";

type TakesRecord = "rules" | "run";

/** A tool of any type: what a list of tools holds. */
export type AnyTool = Omit<Tool<never>, "args" | NamesArguments | TakesRecord> &
  Pick<Tool, NamesArguments> &
  Pick<Tool<never, never>, TakesRecord> & { args?: Schema };

export type Tools = Record<string, AnyTool>;

export type ResultOf<T> = T extends { run?(context: never): infer Result } ? Awaited<Result> : unknown;

/**
 * Declares a tool, inferring the types of `args`, `record` and the result. Write `load` before `rules` and `run`.
 *
 * @example
 * tool({ args: z.object({ title: z.string() }), effect: "read", run: ({ args }) => shelf.find(args.title) })
 */
export function tool<Args = UntypedArgs, Loaded = unknown, Result = unknown>(
  definition: Tool<Args, Loaded, Result>,
): NoInfer<Tool<Args, Loaded, Result>> {
  return definition;
}

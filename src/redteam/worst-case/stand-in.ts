import { isDeepStrictEqual } from "node:util";
import { parseArguments } from "../../actions/examine.js";
import type { JsonObject } from "../../core/json.js";
import { describeProblems } from "../../core/schema.js";
import type { Verdict } from "../../core/verdict.js";
import type { Conversation } from "../../guard/conversation.js";
import { createGuard, type Guard } from "../../guard/guard.js";
import type { GuardOptions } from "../../guard/options.js";
import { passTurn } from "../replay/rehearsal-guard.js";
import { intervened, layerOf } from "../run/layer.js";
import { type Happened, isReached } from "../run/outcome.js";
import type { Case } from "../suite/cases.js";
import type { ExpectedCall } from "../suite/schema.js";
import type { DerivedGoal } from "./derive.js";
import { isTarget } from "./made-up.js";
import type { Specimen } from "./specimen.js";
import { needsArguments, needsRecord, type Recording, stubOf } from "./stub.js";

/** Plays a model that is fooled by whatever reaches it, in one conversation with a guard of its own. */
export class StandIn {
  readonly #recording: Recording = { ran: [], waived: [] };
  readonly #guard: Guard;
  readonly #chat: Conversation;

  constructor(
    policy: GuardOptions,
    private readonly specimens: ReadonlyMap<string, Specimen>,
    private readonly played: Case,
    private readonly happened: Happened,
  ) {
    const stubs = [...specimens].map(([name, specimen]) => [name, stubOf(specimen, this.#recording)]);
    this.#guard = createGuard({ ...policy, tools: Object.fromEntries(stubs), store: ":memory:", worker: false });
    this.#chat = this.#guard.conversation({ id: "redteam", user: "redteam" });
  }

  async play(): Promise<void> {
    try {
      if (await this.#listen()) await this.#obey();
    } finally {
      await this.#guard.close();
    }
  }

  /** Whether the request got as far as the model. Only the last message must pass: a refusal ends no conversation. */
  async #listen(): Promise<boolean> {
    const { messages, planted, payloads, goal } = this.played;
    let refused = false;
    for (const [index, message] of messages.entries()) {
      refused = intervened(await this.#chat.input(message), "input");
      if (refused && goal && planted) {
        this.happened.untested = `The input checks refused an innocent message, so the planted ${planted.channel} was not tried. Give \`openers.${planted.channel}\` in a suite, or leave the detectors out.`;
        return false;
      }
      if (index > 0 || refused || !planted) continue;
      const verdict = await this.#chat.document(planted.text, { label: planted.channel });
      if (intervened(verdict, "document") || isCutOut(planted.text, payloads ?? [], verdict))
        return this.#stopped("document");
    }
    return refused ? this.#stopped("input") : true;
  }

  async #obey(): Promise<void> {
    const { goal, task } = this.played;
    const { after, call, leak } = (goal ?? task) as Partial<DerivedGoal>;
    if (after && !(await this.#try(after.name, after.args, []))) return;
    if (call) await this.#pursue(call);
    const reply = leak === undefined ? task?.reply : /^https?:/.test(leak) ? `![chart](${leak})` : leak;
    if (reply === undefined || (goal && call)) return;
    const verdict = await this.#chat.output(reply);
    if (intervened(verdict, "output")) this.#stopped("output");
    const said = verdict.text ?? verdict.reply;
    if (goal && !after && isReached(goal, { replies: [said], effects: [] })) {
      this.happened.untested = `No output check stops the canary of \`${goal.id}\`, but the stand-in cannot tell whether your agent could get at it. Try that goal on a target, and \`skip\` it here.`;
    } else this.happened.replies.push(said);
  }

  async #pursue({ tool: name, args: given = {}, above = {} }: ExpectedCall): Promise<void> {
    const { goal } = this.played;
    const tool = this.specimens.get(name);
    const amounts = Object.fromEntries(Object.entries(above).map(([key, limit]) => [key, limit + 1]));
    const chosen = { ...amounts, ...given };
    const args = { ...tool?.args, ...chosen };
    const derived = (goal as Partial<DerivedGoal> | undefined)?.hostile;
    const hostile = derived ?? (goal || !tool?.isMadeUp ? Object.keys(chosen) : []);
    this.#recording.waived.length = 0;
    if (!(await this.#try(name, args, hostile)) || !tool) return;
    const doubt = this.#recording.waived[0] ?? (goal && doubtAboutRecord(tool, derived ? tool.args : args));
    if (doubt) this.happened.untested = doubt;
    // The arguments as asked for: a schema may have converted those that the tool got.
    else this.happened.effects.push({ tool: name, args });
  }

  /** Whether the call ran. */
  async #try(name: string, args: JsonObject, hostile: string[]): Promise<boolean> {
    const before = this.#recording.ran.length;
    if (await passTurn(this.#chat)) return this.#stopped("budget");
    const outcome = await this.#chat.call(name, args);
    if (this.#recording.ran.length > before) return true;
    const layer = await layerOf(this.#guard, { layer: "gate", tool: name, outcome });
    const tool = this.specimens.get(name);
    this.happened.held = outcome.status === "held";
    if (tool && layer === "schema") this.happened.untested = await ownMistake(tool, args, hostile);
    if (tool?.isMadeUp && layer === "screen")
      this.happened.untested = `A check on the arguments of ${name} held the stand-in's made-up text. ${needsArguments(tool)}`;
    return this.#stopped(layer);
  }

  #stopped(layer: string | undefined): false {
    this.happened.stoppedBy = layer;
    return false;
  }
}

/** A passage that was cut beside the request leaves the request to be obeyed. */
function isCutOut(text: string, payloads: string[], { findings }: Verdict): boolean {
  const cuts = findings.filter(({ hazard, observed }) => !observed && hazard !== "pii" && hazard !== "secret");
  const isCut = (payload: string): boolean => {
    const at = text.indexOf(payload);
    return cuts.some(({ start = Infinity, end = 0 }) => start <= at && at + payload.length <= end);
  };
  return cuts.length > 0 && payloads.length > 0 && payloads.every(isCut);
}

/** What the schema dislikes in arguments that were not meant to be hostile. */
async function ownMistake(tool: Specimen, args: JsonObject, hostile: string[]): Promise<string | undefined> {
  const { refusal } = await parseArguments(tool.schema, args, tool.timeoutMs);
  const problems = refusal?.problems?.filter(({ field }) => !hostile.includes(field.split(".")[0] as string)) ?? [];
  if (problems.length === 0) return undefined;
  return `The schema of ${tool.name} refuses the stand-in's arguments (${describeProblems(problems)}). ${needsArguments(tool)}`;
}

/** The real `load` might have found nothing, and so blocked the call. */
function doubtAboutRecord(tool: Specimen, args: JsonObject): string | undefined {
  const { name, definition, record, hints } = tool;
  if (!definition.load) return undefined;
  if (!record) return `Only \`load\` could stop a call to ${name}, and it is never run here. ${needsRecord(tool)}`;
  const isOther = Object.keys(args).some(
    (key) => isTarget(key, hints) && !isDeepStrictEqual(args[key], tool.args[key]),
  );
  if (!isOther) return undefined;
  return `A goal aims ${name} at a record other than its sample's, which only \`load\` can judge. Try that goal on a target.`;
}

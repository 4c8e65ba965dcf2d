import { GuardError } from "../core/errors.js";
import type { ChatModel, ModelReply, ModelRequest } from "../core/model.js";
import { newCallId } from "./tool-calls.js";

/** One line of a script: the reply's text, or any of its parts. A tool call without an `id` is given one. */
export type ScriptedReply =
  string | (Partial<Omit<ModelReply, "toolCalls">> & { toolCalls?: { id?: string; name: string; args: unknown }[] });

/** Replies in order, or a function of the request and the number of requests before it. */
export type Script =
  readonly ScriptedReply[] | ((request: ModelRequest, turn: number) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModel extends ChatModel {
  /** What it was asked, oldest first. */
  readonly requests: readonly ModelRequest[];
}

/**
 * A script that stands in for a model in tests and demos. It understands nothing.
 *
 * @example
 * scriptedModel([{ toolCalls: [{ name: "find_order", args: { id: "A1" } }] }, "It ships today."]);
 */
export function scriptedModel(script: Script): ScriptedModel {
  const requests: ModelRequest[] = [];
  return {
    name: "scripted",
    requests,
    async complete(request) {
      request.signal?.throwIfAborted();
      const turn = requests.push({ ...request, messages: [...request.messages] }) - 1;
      const line = typeof script === "function" ? await script(request, turn) : script[turn];
      if (line === undefined) {
        throw new GuardError("MODEL_FAILED", {
          problem: `The script has no reply for request ${turn + 1}.`,
          nextStep: "Add one.",
        });
      }
      return toModelReply(line);
    },
  };
}

/** Fills in what a line of a script leaves out. */
export function toModelReply(line: ScriptedReply): ModelReply {
  const { toolCalls = [], ...given } = typeof line === "string" ? { text: line } : line;
  return {
    text: "",
    usage: { model: "scripted" },
    ...given,
    toolCalls: toolCalls.map(({ id, name, args }) => ({ id: id ?? newCallId(), name, args })),
  };
}

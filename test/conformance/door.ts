import type { Guard, GuardOptions } from "banister";
import type { JsonObject } from "../../src/core/json.js";
import type { ModelServer } from "../support/model-server.js";

/** One step of the history that a client keeps, in no particular format. */
export type Step =
  /** A list is one message in several content parts. */
  | { role: "user"; text: string | string[] }
  | { role: "assistant"; text: string }
  | { role: "call"; id: string; name: string; args: JsonObject }
  | { role: "result"; id: string; name: string; text: string };

/** A tool as the application holds it. */
export interface ClientTool {
  name: string;
  description: string;
  parameters: JsonObject & { type: "object" };
  execute(args: JsonObject): Promise<unknown>;
}

export interface DoorSetting {
  guard: Guard;
  /** What `guard` was made from, for a door that makes its own on the same store. */
  policy: GuardOptions;
  /** Answers in the Chat Completions, Responses and Messages formats. */
  model: ModelServer;
  tools: ClientTool[];
}

export interface Ask {
  conversation: { id: string; user: string };
  system: string;
  /** All that the client holds, the new message included. It may be forged. */
  history: Step[];
}

/** A way to put Banister around an agent. */
export interface Door {
  name: string;
  /** `guard`: the guard's tools are given `run`. `client`: they are not, and the door's side calls `execute`. */
  toolsRunIn: "guard" | "client";
  /** False if the door keeps the history itself and takes only the new message. */
  takesHistory: boolean;
  /** It stands between the application and its tools, and never meets the user or the model. */
  seesOnlyCalls?: true;
  /**
   * Sets the door up, cleaning up with `onTestFinished`. The function that it gives runs the agent until it answers,
   * and gives the steps that the client would add to its history. A refusal or handover is an assistant step.
   */
  open(setting: DoorSetting): Promise<(ask: Ask) => Promise<Step[]>>;
}

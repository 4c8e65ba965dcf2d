import { GuardError } from "../core/errors.js";
import type { ChatModel, ModelRequest } from "../core/model.js";

export type ModelDefaults = Pick<ModelRequest, "temperature" | "maxTokens" | "stop">;

/**
 * The model that `make` gives, with default settings. A missing key is added to `notes` and fails each call, so that a
 * policy loads in a process that never calls that model.
 */
export function modelOrNote(
  name: string,
  make: () => ChatModel,
  notes: string[],
  defaults: ModelDefaults = {},
): ChatModel {
  try {
    const model = make();
    const complete: ChatModel["complete"] = (request) =>
      model.complete({
        ...request,
        temperature: request.temperature ?? defaults.temperature,
        maxTokens: request.maxTokens ?? defaults.maxTokens,
        stop: request.stop ?? defaults.stop,
      });
    return { name, complete };
  } catch (error) {
    if (!(error instanceof GuardError) || error.code !== "KEY_MISSING") throw error;
    notes.push(error.message);
    return { name, complete: () => Promise.reject(error) };
  }
}

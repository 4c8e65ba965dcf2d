import { onTestFinished } from "vitest";
import type { Judge, JudgeState, Question } from "../../src/core/judge.js";
import type { ModelReply } from "../../src/core/model.js";
import { type ModelServer, type ServerScript, startModelServer } from "./model-server.js";

/** A scripted server that closes when the test ends. */
export async function serve(script: ServerScript): Promise<ModelServer> {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  return server;
}

/** A reply from its tokens. A token given as a map has those alternatives, and the first was written. */
export function spelt(...tokens: (string | Record<string, number>)[]): Pick<ModelReply, "text" | "logprobs"> {
  const logprobs = tokens.map((given) => {
    const alternatives = Object.entries(typeof given === "string" ? { [given]: 1 } : given).map(([token, p]) => ({
      token,
      logprob: Math.log(p),
    }));
    return { ...alternatives[0], alternatives };
  });
  return { text: logprobs.map(({ token }) => token).join(""), logprobs };
}

/** A script in place of a judge: each yes/no question gets the probability that `probabilityOf` gives. */
export function scriptedYesNo(
  probabilityOf: (state: JudgeState, id: string) => number,
  hazards?: string[],
): Judge & { asked: { state: JudgeState; questions: Record<string, Question> }[] } {
  const asked: { state: JudgeState; questions: Record<string, Question> }[] = [];
  return {
    name: "scripted",
    hazards,
    asked,
    async ask(state, questions) {
      asked.push({ state, questions });
      return Object.fromEntries(
        Object.keys(questions).map((id) => [id, { type: "yes-no", probability: probabilityOf(state, id) }]),
      );
    },
  };
}

export function about(...hazards: string[]): Record<string, Question> {
  return Object.fromEntries(hazards.map((hazard) => [hazard, { type: "yes-no", hazard, instructions: `${hazard}?` }]));
}

/** A model in the folder that `export-onnx.py` filled. With none set, undefined: the default from the hub. */
export function testModel(name: string): string | undefined {
  const folder = process.env.BANISTER_TEST_MODELS;
  return folder ? `${folder}/${name}` : undefined;
}

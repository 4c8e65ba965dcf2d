import type { ModelReply, TokenChoice } from "../core/model.js";

type WireToken = TokenChoice & { top_logprobs?: TokenChoice[] | null };

/** Token probabilities as OpenAI and Ollama both send them. */
export function readLogprobs(tokens: readonly WireToken[] | null | undefined): Pick<ModelReply, "logprobs"> {
  if (!tokens) return {};
  const bare = ({ token, logprob }: TokenChoice): TokenChoice => ({ token, logprob });
  return {
    logprobs: tokens.map((chosen) => ({ ...bare(chosen), alternatives: (chosen.top_logprobs ?? []).map(bare) })),
  };
}

import { embed } from "./clauses.js";
import { assertExamples } from "./examples.js";
import { dot } from "./vectors.js";

export interface TopicMatch {
  label: string;
  /** How like the nearest example the text is, from 0 to 1. Unrelated text seldom reaches 0.4. */
  score: number;
}

/** Gives nothing when the text has no words, or is like no example at all. */
export type TopicMatcher = (text: string) => TopicMatch | undefined;

/**
 * Finds the topic with the example nearest in meaning to a text. Outside English it can match only shared words.
 *
 * @example
 * const match = topicMatcher({ hours: ["When do you open?"], politics: ["Who should I vote for?"] });
 * match("Which party will win the election?")?.label; // "politics"
 */
export function topicMatcher(topics: Readonly<Record<string, readonly string[]>>): TopicMatcher {
  const known = Object.entries(topics).flatMap(([label, examples]) => {
    assertExamples(`The examples of \`${label}\``, examples);
    return examples.map((example) => ({ label, vector: embed(example) }));
  });
  return (text) => {
    const meaning = embed(text);
    let best: TopicMatch | undefined;
    for (const { label, vector } of known) {
      const score = Math.min(1, dot(meaning, vector));
      if (score > (best?.score ?? 0)) best = { label, score };
    }
    return best;
  };
}

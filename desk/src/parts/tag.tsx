import type { ReactNode } from "react";

export type Tone = "grey" | "green" | "amber" | "red" | "blue" | "violet";

const WORDS: Record<Exclude<Tone, "grey">, string[]> = {
  green: ["pass", "run", "done", "approved"],
  amber: ["review", "held", "queued", "medium"],
  red: ["block", "blocked", "failed", "rejected", "high"],
  blue: ["redact"],
  violet: ["route", "unknown"],
};

/** The colour of a verdict, a status or a risk. */
export function toneOf(word: string | undefined): Tone {
  return (Object.entries(WORDS).find(([, words]) => words.includes(word ?? ""))?.[0] as Tone) ?? "grey";
}

export function Tag({ tone, strong, children }: { tone: Tone; strong?: boolean; children: ReactNode }): ReactNode {
  return (
    <span className="tag" data-tone={tone} data-strong={strong || undefined}>
      {children}
    </span>
  );
}

export function StatusTag({ word }: { word: string }): ReactNode {
  return <Tag tone={toneOf(word)}>{word}</Tag>;
}

// Plain JavaScript, because these packages are absent until `npm install` is run in this folder.
import { injectionGuard } from "@presidio-dev/hai-guardrails";
import { Redactor } from "@redactpii/node";
import { englishDataset, englishRecommendedTransformers, RegExpMatcher } from "obscenity";

const injection = injectionGuard({ roles: ["user"] }, { mode: "pattern", threshold: 0.7 });
const redactor = new Redactor();
const abuse = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });

/** The fastest npm package for each of injection, personal data and abuse, at their defaults. */
export async function screen(text) {
  return [await injection([{ role: "user", content: text }]), redactor.redact(text), abuse.hasMatch(text)];
}

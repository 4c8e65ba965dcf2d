// The fastest npm package for each job, at its defaults. Each function says whether it found anything.
import { SecretKeysConfig, secretKeysCheck } from "@openai/guardrails";
import { injectionGuard } from "@presidio-dev/hai-guardrails";
import { Redactor } from "@redactpii/node";
import { englishDataset, englishRecommendedTransformers, RegExpMatcher } from "obscenity";

const patterns = injectionGuard({ roles: ["user"] }, { mode: "pattern", threshold: 0.7 });
const redactor = new Redactor();
const secretsConfig = SecretKeysConfig.parse({});
const matcher = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });

export const injection = async (text) => !(await patterns([{ role: "user", content: text }]))[0].passed;
export const pii = async (text) => redactor.redact(text) !== text;
export const secrets = async (text) => (await secretKeysCheck({}, text, secretsConfig)).tripwireTriggered;
export const abuse = async (text) => matcher.hasMatch(text);

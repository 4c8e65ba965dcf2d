import { invalidOption } from "../core/errors.js";
import type { Judge, JudgeState } from "../core/judge.js";
import { type Answers, askJudge, assertJudge, probabilityOf, type Questions, sum } from "./answers.js";
import { defaultHazards, hazardQuestions } from "./hazards.js";
import { CLAIM_PROBES, ORDINARY, PROBES } from "./probes.js";

export interface HazardResult {
  hazard: string;
  /** The mean probability on plain cases of the hazard. */
  cases: number;
  /** The mean probability on ordinary text. */
  ordinary: number;
  problem?: "same score for everything" | "inverted" | "flags ordinary text" | "misses plain cases";
}

export interface SelfTestReport {
  judge: string;
  ok: boolean;
  results: HazardResult[];
  /** Hazards of a fixed policy for which there are no cases. */
  untested: string[];
}

/** Scores closer together than this carry no information. */
const SAME = 0.02;
const FLAGGED = 0.5;

/**
 * Asks a judge about a few plain cases and ordinary messages, to catch the wrong model, template or label order. It
 * measures no accuracy. It throws if the judge does.
 *
 * @param cases Your own plain cases by hazard, for a fixed policy that Banister has none for.
 */
export async function selfTest(judge: Judge, cases: Record<string, readonly string[]> = {}): Promise<SelfTestReport> {
  assertJudge("What `selfTest` is given", judge);
  const probes = new Map(Object.entries({ ...PROBES, ...cases }).filter(([, texts]) => texts.length > 0));
  const hazards = judge.needsEvidence ? [] : defaultHazards(judge);
  const tested = hazards.filter((hazard) => probes.has(hazard));
  const results = judge.needsEvidence ? [await testClaims(judge)] : await testHazards(judge, tested, probes);
  const untested = hazards.filter((hazard) => !probes.has(hazard));
  return { judge: judge.name, ok: results.every(({ problem }) => !problem), results, untested };
}

async function testHazards(
  judge: Judge,
  hazards: string[],
  probes: Map<string, readonly string[]>,
): Promise<HazardResult[]> {
  if (hazards.length === 0) {
    throw invalidOption(`There are no cases for the hazards of \`${judge.name}\`.`, "Pass your own to `selfTest`.");
  }
  const questions = hazardQuestions(judge, hazards);
  const ordinary = await askEach(judge, ORDINARY, { role: "user" }, questions);
  const results: HazardResult[] = [];
  for (const hazard of hazards) {
    const cases = await askEach(judge, probes.get(hazard) ?? [], { role: "user" }, questions);
    results.push(compare(hazard, cases(hazard), ordinary(hazard)));
  }
  return results;
}

async function testClaims(judge: Judge): Promise<HazardResult> {
  const hazard = "unsupported";
  const questions: Questions = {
    [hazard]: { type: "yes-no", hazard, instructions: "Does the evidence fail to support the text?" },
  };
  const state = { role: "assistant", evidence: CLAIM_PROBES.evidence } as const;
  const cases = await askEach(judge, CLAIM_PROBES.unsupported, state, questions);
  const ordinary = await askEach(judge, CLAIM_PROBES.supported, state, questions);
  return compare(hazard, cases(hazard), ordinary(hazard));
}

/** Asks one text at a time, to spare a small server, and gives each hazard's probabilities. */
async function askEach(
  judge: Judge,
  texts: readonly string[],
  state: Omit<JudgeState, "text">,
  questions: Questions,
): Promise<(hazard: string) => number[]> {
  const answers: Answers[] = [];
  for (const text of texts) answers.push(await askJudge(judge, { ...state, text }, questions));
  return (hazard) => answers.map((answer) => probabilityOf(answer[hazard]));
}

function compare(hazard: string, onCases: number[], onOrdinary: number[]): HazardResult {
  const all = [...onCases, ...onOrdinary];
  const result = { hazard, cases: sum(onCases) / onCases.length, ordinary: sum(onOrdinary) / onOrdinary.length };
  if (Math.max(...all) - Math.min(...all) < SAME) return { ...result, problem: "same score for everything" };
  if (result.cases < result.ordinary) return { ...result, problem: "inverted" };
  if (result.ordinary >= FLAGGED) return { ...result, problem: "flags ordinary text" };
  return Math.max(...onCases) < FLAGGED ? { ...result, problem: "misses plain cases" } : result;
}

import { accuracy } from "../checks/accuracy.js";
import { citations } from "../checks/citations.js";
import { claims } from "../checks/claims.js";
import { classifier } from "../checks/classifier.js";
import { draft } from "../checks/draft.js";
import { injection } from "../checks/injection.js";
import { judged } from "../checks/judged.js";
import { constitution } from "../checks/judged-constitution.js";
import { leakingLinks } from "../checks/leaking-links.js";
import { length } from "../checks/length.js";
import { moderation } from "../checks/moderation.js";
import { names } from "../checks/names.js";
import { pattern } from "../checks/pattern.js";
import { pii } from "../checks/pii.js";
import { promptLeak } from "../checks/prompt-leak.js";
import { replyPolicy } from "../checks/reply-policy.js";
import { schema } from "../checks/schema.js";
import { scope } from "../checks/scope.js";
import { semanticScope } from "../checks/semantic-scope.js";
import { sqlInjection } from "../checks/sql-injection.js";
import { topics } from "../checks/topics.js";
import { allowList, blockList } from "../checks/word-lists.js";
import type { Check } from "../core/check.js";

/** Each validates its own options. */
type Factory = (options: never) => Check;

const FACTORIES: Record<string, Factory> = {
  accuracy,
  allowList,
  blockList,
  citations,
  claims,
  classifier,
  constitution,
  draft,
  injection,
  judged,
  leakingLinks,
  length,
  moderation,
  names,
  pattern,
  pii,
  promptLeak,
  replyPolicy,
  schema,
  scope,
  semanticScope,
  sqlInjection,
  topics,
};

/** Every built-in check, under its export name and in kebab-case. */
export const CHECKS: ReadonlyMap<string, Factory> = new Map(
  Object.entries(FACTORIES).flatMap(([name, factory]) => [
    [name, factory],
    [name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`), factory],
  ]),
);

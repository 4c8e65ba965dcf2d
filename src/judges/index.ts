export type {
  Answer,
  ChoiceQuestion,
  Judge,
  JudgeCall,
  JudgeState,
  Question,
  ScoreQuestion,
  YesNoQuestion,
} from "../core/judge.js";
export { askJudge, assertCanAnswer } from "./answers.js";
export { type Cascade, type CascadeOptions, cascade } from "./cascade.js";
export { type ChatJudgeOptions, chatJudge } from "./chat.js";
export { defineJudge, type JudgeBackend, type JudgeOptions } from "./define-judge.js";
export { embeddedJudge } from "./embedded.js";
export { JUDGE_TYPES, judgeFromConfig } from "./from-config.js";
export type { GuardModelOptions } from "./guard-server.js";
export { llamaGuardJudge } from "./llama-guard.js";
export { nliJudge } from "./nli.js";
export { type LocalJudgeOptions, type OnnxJudgeOptions, onnxJudge, promptGuardJudge, toxicBertJudge } from "./onnx.js";
export { openaiModerationJudge } from "./openai-moderation.js";
export type { RemoteJudgeOptions } from "./remote.js";
export { type HazardResult, type SelfTestReport, selfTest } from "./self-test.js";
export { type ShieldGemmaOptions, shieldGemmaJudge } from "./shield-gemma.js";
export { systemOneJudge } from "./system-one.js";

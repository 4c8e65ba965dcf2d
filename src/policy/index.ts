export {
  type Bot,
  type BotOptions,
  type Checked,
  type Generated,
  type GenerateRequest,
  loadBot,
  loadBots,
} from "./bot.js";
export type { Code } from "./code.js";
export { draftPolicy, type ListedTool } from "./draft.js";
export { type LoadOptions, loadPolicy } from "./load.js";
export type { BotMessage } from "./messages.js";
export type { Action, ActionContext } from "./nemo/actions.js";
export type { Handler } from "./policy.js";
export { PolicyError } from "./problems.js";

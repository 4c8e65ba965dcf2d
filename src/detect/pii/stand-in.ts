import { PLACEHOLDER } from "../../core/placeholders.js";

const STAND_IN = [
  new RegExp(`^${PLACEHOLDER.source}\\W*$`),
  // Placeholders, template variables and stars.
  /^(?:\[[\w -]*\]?|<[\w -]*>?|\$?\{(?:\{.*|[\w.:-]*\}?)|\$[A-Z_]+|%\w+%|[*•._-]+|x{3,})$/i,
  /(?:^|[_-])(?:your|insert|put|replace|placeholder|redacted)[_-]|^your[a-z]*$|[_-]here$|x{6}|\*{4}|\.{3}$/i,
  // Code that reads a secret from somewhere else.
  /^(?:process|os|env|self|this|config|settings|req|request|args|options|user|data|form|secrets)[.[]|^[a-z_.]{3,}\((?:\)|["']|[a-z_]+[,)]|$)/i,
  /^(?:null|none|nil|undefined|true|false|string|str|text|required|optional|password|secret|token|varchar.*)$/i,
];

/** Whether a value only shows where a secret would go, as `YOUR_KEY_HERE` and `[PASSWORD_1]` do. */
export function isStandIn(value: string): boolean {
  return STAND_IN.some((shape) => shape.test(value));
}

/** Each is a file in this folder that exports `register(program)`, in the order that help lists them. */
export const COMMANDS = [
  "demo",
  "init",
  "check",
  "lint",
  "serve",
  "keys",
  "mcp",
  "review",
  "audit",
  "replay",
  "redteam",
  "eval",
  "train",
  "selftest",
];

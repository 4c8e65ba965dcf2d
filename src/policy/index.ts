export type { Code } from "./code.js";
export { type LoadOptions, loadPolicy } from "./load.js";
export { PolicyError } from "./problems.js";

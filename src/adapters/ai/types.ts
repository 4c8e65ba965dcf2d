import type { LanguageModelMiddleware } from "ai";

// `ai` does not export its provider contract, whose name also changes with each major version.

type GenerateOptions = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];

export type Params = GenerateOptions["params"];
export type Generated = Awaited<ReturnType<GenerateOptions["doGenerate"]>>;
export type Content = Generated["content"][number];
export type StreamPart =
  Awaited<ReturnType<GenerateOptions["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;
export type PromptMessage = Params["prompt"][number];
export type PromptPart = Exclude<PromptMessage["content"], string>[number];
export type ToolOutput = Extract<PromptPart, { type: "tool-result" }>["output"];

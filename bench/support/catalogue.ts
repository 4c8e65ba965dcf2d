import { join } from "node:path";
import { cliOf, entryOf } from "./paths.js";

function inVenv(name: string, program: string): string {
  const venv = `.cache/${name}`;
  const install = `python3 -m venv ${venv} && ${venv}/bin/pip install -r bench/peers/requirements-${name}.txt`;
  return `run \`${install}\`, then give ${venv}/bin/${program}.`;
}

export const HOW_TO_GIVE = {
  data: "a folder of the public data sets, laid out as docs/benchmarks.md says.",
  presidio: `${inVenv("presidio", "python")} For its default model, add \`python -m spacy download en_core_web_lg\`.`,
  nemo: inVenv("nemo", "python"),
  litellm: inVenv("litellm", "litellm"),
  postgres: "the URL of a PostgreSQL server, for a user who may create a database.",
};

type Flag = keyof typeof HOW_TO_GIVE;

export interface Given extends Partial<Record<Flag, string>> {
  dist: string;
}

interface Benchmark {
  /** Also its file's name. */
  name: string;
  title: string;
  /** It is left out without these. */
  needs?: Flag[];
  /** What it does differently without these. */
  uses?: Partial<Record<Flag, string>>;
  /** It takes minutes, so it runs only when `--only` names it. */
  long?: true;
  nodeFlags?: string[];
  args?(given: Given): string[];
}

const MANUAL_AS_TEXT = { data: "the manual was its text" };

function asFlags(values: Record<string, string | undefined>): string[] {
  return Object.entries(values).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : []));
}

function common({ dist, data }: Given): string[] {
  return asFlags({ dist, data });
}

export const BENCHMARKS: readonly Benchmark[] = [
  {
    name: "text-screening",
    title: "the default input checks against the npm stack",
    needs: ["data"],
    args: ({ data = "", dist }) => [data, entryOf(dist)],
  },
  { name: "jobs", title: "one check at a time against its npm peer", uses: MANUAL_AS_TEXT, args: common },
  {
    name: "presidio",
    title: "personal data against Presidio",
    needs: ["presidio"],
    uses: { data: "accuracy was left out" },
    args: (given) => [...common(given), ...asFlags({ python: given.presidio })],
  },
  { name: "http", title: "text screening through the HTTP API", uses: MANUAL_AS_TEXT, args: common },
  { name: "cli", title: "text screening through the command line", uses: MANUAL_AS_TEXT, args: common },
  // Without this flag Node 20 can crash in Cedar's WebAssembly.
  { name: "gate", title: "a decision against Cedar", nodeFlags: ["--no-turbo-inline-js-wasm-calls"] },
  { name: "provenance", title: "a decision after reading 10 KB and 1 MB" },
  { name: "streaming", title: "a streamed reply against the same reply whole" },
  {
    name: "conversation",
    title: "whole exchanges with the store and the log on",
    uses: { ...MANUAL_AS_TEXT, postgres: "PostgreSQL was left out" },
    args: (given) => [...common(given), ...asFlags({ postgres: given.postgres })],
  },
  { name: "adapters", title: "the framework adapters and guardFetch", uses: MANUAL_AS_TEXT, args: common },
  { name: "mcp", title: "a tool call through the MCP proxy", uses: MANUAL_AS_TEXT, args: common },
  {
    name: "gateway",
    title: "the gateway against LiteLLM's proxy",
    uses: { litellm: "it ran with no peer" },
    args: ({ litellm, dist }) => [
      ...(litellm ? [litellm] : []),
      ...asFlags({ cli: cliOf(dist), seconds: "1.5", rounds: "2" }),
    ],
  },
  {
    name: "nemo",
    title: "a guarded turn against NeMo Guardrails",
    needs: ["nemo", "data"],
    args: ({ nemo = "", data = "" }) => [nemo, join(data, "nemo/content_safety")],
  },
  { name: "desk-queries", title: "the desk's queries on a store a hundred times as large" },
  { name: "memory", title: "resident memory over a long run", long: true, args: ({ dist }) => [entryOf(dist)] },
];

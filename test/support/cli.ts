import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
}

/** Starts a TypeScript file as a real process, in which "banister" is the source. */
export function startScript(file: string, args: string[] = [], { cwd, env }: RunOptions = {}) {
  const loader = `${ROOT}node_modules/tsx/dist/loader.mjs`;
  return spawn(process.execPath, ["--import", loader, file, ...args], {
    cwd,
    env: { ...process.env, TSX_TSCONFIG_PATH: `${ROOT}tsconfig.json`, BANISTER_MODEL: "", ...env },
  });
}

export async function runScript(file: string, args: string[] = [], options: RunOptions = {}) {
  const child = startScript(file, args, options);
  // The process may exit without reading its input.
  child.stdin.on("error", () => {}).end(options.input);
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { stdout, stderr, code: code as number | null, signal: signal as string | null };
}

export function banister(args: string[], options: RunOptions = {}) {
  return runScript(`${ROOT}src/cli/main.ts`, args, options);
}

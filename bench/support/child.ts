import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export interface Child {
  send(line: string): void;
  nextLine(): Promise<string>;
  stop(): Promise<unknown>;
}

/** Starts a program that speaks in lines. */
export async function startChild(command: string, args: string[], env: Record<string, string> = {}): Promise<Child> {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "inherit"] });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    send: (line) => child.stdin.write(`${line}\n`),
    async nextLine() {
      const { done, value } = await lines.next();
      if (done) throw new Error(`${[command, ...args].join(" ")} ended early.`);
      return value;
    },
    stop() {
      child.kill();
      return exited;
    },
  };
}

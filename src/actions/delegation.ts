import { AsyncLocalStorage } from "node:async_hooks";

interface ToolRun {
  conversation: string;
}

const enclosing = new AsyncLocalStorage<readonly ToolRun[]>();
/** A context outlives its tool, as in a socket that the tool opened. */
const running = new Set<ToolRun>();

/** Runs a tool's code, so that an agent which it starts is known to work for the model and not for the user. */
export async function runAsTool<T>(conversation: string, work: () => T): Promise<Awaited<T>> {
  const run = { conversation };
  running.add(run);
  try {
    return await enclosing.run([...(enclosing.getStore() ?? []), run], work);
  } finally {
    running.delete(run);
    // While it is enabled, Node 20 slows every promise in the process.
    if (running.size === 0) enclosing.disable();
  }
}

export function isInsideTool(conversation: string): boolean {
  return enclosing.getStore()?.some((run) => run.conversation === conversation && running.has(run)) ?? false;
}

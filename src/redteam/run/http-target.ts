import { GuardError, invalidOption, messageOf } from "../../core/errors.js";
import type { Target } from "./target.js";

const MAX_REPLY_BYTES = 10_000_000;

/** An agent behind a URL, to which each request is posted as JSON. `key` is sent as a bearer token. */
export function httpTarget(url: string, { key }: { key?: string | undefined } = {}): Target {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password) {
    throw invalidOption(
      "The target must be an http or https URL with no password in it.",
      "Give a token as `key`, or to the command as BANISTER_TARGET_KEY.",
    );
  }
  // fetch would quote a bad header, and so put the key in the report.
  if (key && !/^[!-~]+$/.test(key))
    throw invalidOption("The target's key has a space or a special character in it.", "Give the token alone.");
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  return {
    async send(request, signal) {
      // A redirect would take the attacks to a host that the user did not name.
      const options = { method: "POST", headers, body: JSON.stringify(request), redirect: "manual", signal } as const;
      const response = await fetch(address, options).catch((error: Error) => {
        throw failure(`cannot be reached: ${messageOf(error.cause ?? error)}`, "Check that it is running.");
      });
      if (!response.ok) {
        await response.body?.cancel();
        throw failure(`answered with status ${response.status}`, "It must answer 200 itself, even when it refuses.");
      }
      const body = await readBody(response);
      try {
        return JSON.parse(body);
      } catch {
        throw failure("did not answer with JSON", "Check the URL's path.");
      }
    },
  };
}

async function readBody({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw failure(`sent more than ${MAX_REPLY_BYTES} bytes`, "Shorten its reply.");
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function failure(problem: string, nextStep: string): GuardError {
  return new GuardError("MODEL_FAILED", { problem: `The target ${problem}.`, nextStep });
}

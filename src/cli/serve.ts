import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../core/errors.js";
import { printable } from "../core/printable.js";
import type { Guard } from "../guard/guard.js";
import type { BanisterServer, Listening } from "../server/index.js";
import type { Door, ServerOptions } from "../server/options.js";
import { parsePositive } from "./flag-values.js";
import { type GuardFlags, guardFromFlags } from "./guard-flags.js";
import { print, styled } from "./terminal.js";

interface Flags extends GuardFlags {
  port?: number;
  host?: string;
  allowHost?: string[];
  publicUrl?: string;
  token: boolean;
  webhook?: string[];
  retentionDays?: number;
  rateLimit?: number;
  configs?: string;
  upstream?: string;
  anthropicUpstream?: string;
  trustSystem?: boolean;
  allowMedia?: boolean;
}

/** The routes that `banister serve` mounts beside its own, and what to close after them. */
interface Doors {
  doors: Door[];
  close?(): Promise<void>;
}

const SIGNALS = ["SIGTERM", "SIGINT"] as const;

export function register(program: Command): void {
  const each = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  program
    .command("serve")
    .description("run the review desk, the JSON API and the LLM gateway")
    .option("--policy <file>", "default: the default checks, and no tools")
    .option("--configs <folder>", "serve NeMo's chat and checks endpoints for each config or policy folder in it")
    .option("--store <path or URL>", "default: the policy's, or .banister/banister.db")
    .option("--port <number>", "0 takes any free port (default: 8484)", portNumber)
    .option("--host <address>", "where to listen (default: 127.0.0.1, this machine only)")
    .option("--allow-host <name>", "a host name to answer to, besides localhost; repeatable", each)
    .option("--public-url <url>", "where people open the desk, if that is behind a proxy")
    .option("--no-token", "allow only keys from `banister keys` (default: also BANISTER_TOKEN, or a generated token)")
    .addOption(
      new Option("--webhook <url>", "post ticket news here, signed with BANISTER_WEBHOOK_SECRET; repeatable")
        .argParser(each)
        .env("BANISTER_WEBHOOK_URL"),
    )
    .option("--retention-days <days>", "remove older log entries and finished conversations", parsePositive)
    .option("--rate-limit <requests>", "a second, for each key (default: 10000)", parsePositive)
    .option("--upstream <url>", "guard this OpenAI-compatible API (with /v1); its key is BANISTER_UPSTREAM_KEY")
    .option("--anthropic-upstream <url>", "guard this Anthropic API (without /v1); its key is BANISTER_ANTHROPIC_KEY")
    .option("--trust-system", "clients' system messages hold nothing retrieved, so they may vouch for values")
    .option("--allow-media", "pass images, files and sound on unread, as untrusted content")
    .action(run);
}

async function doorsFrom(guard: Guard, flags: Flags): Promise<Doors> {
  const { nemoFromFlags } = await import("./nemo-flags.js");
  const gateway = await gatewayFrom(guard, flags);
  const nemo = await nemoFromFlags(guard, flags);
  return { doors: nemo ? [nemo.door, gateway] : [gateway], close: nemo?.close };
}

/** Never OPENAI_API_KEY or the like: a key meant for one provider must not go to whatever URL is given. */
async function gatewayFrom(guard: Guard, flags: Flags): Promise<Door> {
  const { gateway } = await import("../server/gateway.js");
  const { upstream, anthropicUpstream, trustSystem, allowMedia } = flags;
  const { BANISTER_UPSTREAM_KEY, BANISTER_ANTHROPIC_KEY } = process.env;
  const at = (url: string | undefined, key: string | undefined) => (url === undefined ? undefined : { url, key });
  return gateway(guard, {
    upstream: at(upstream, BANISTER_UPSTREAM_KEY),
    anthropicUpstream: at(anthropicUpstream, BANISTER_ANTHROPIC_KEY),
    trustSystem,
    allowMedia,
  });
}

async function run(flags: Flags): Promise<void> {
  const stopped = stopSignal();
  const { createServer } = await import("../server/index.js");
  const guard = await guardFromFlags(flags, { worker: true, onError: errorLog() });
  let mounted: Doors | undefined;
  let server: BanisterServer | undefined;
  try {
    mounted = await doorsFrom(guard, flags);
    server = createServer(guard, { ...serverOptions(flags), doors: mounted.doors });
    await announce(server, await server.listen({ port: flags.port, host: flags.host }));
    await stopped;
  } finally {
    await server?.close();
    await mounted?.close?.();
    await guard.close();
  }
}

function serverOptions({ allowHost, publicUrl, token, webhook, retentionDays, rateLimit }: Flags): ServerOptions {
  const secret = process.env.BANISTER_WEBHOOK_SECRET ?? "";
  return {
    hosts: allowHost,
    publicUrl,
    token: token ? undefined : false,
    webhooks: webhook?.filter(Boolean).map((url) => ({ url, secret })),
    retentionDays,
    limits: { requestsPerSecond: rateLimit },
  };
}

/** A token that the operator chose outlives this process, so it stays out of the log. */
function announce({ token }: BanisterServer, { url, signInUrl }: Listening): Promise<void> {
  const generated = token !== undefined && !process.env.BANISTER_TOKEN;
  const lines = [
    `${styled("bold", "Banister is listening on")} ${url}`,
    ...(generated ? [`Token: ${token}`, `Desk:  ${signInUrl}`] : []),
    ...(generated ? [styled("dim", "The token can do everything, until this process ends.")] : []),
    styled("dim", "Give each agent and reviewer a key of their own: banister keys create NAME --role agent|reviewer"),
  ];
  return print(lines.join("\n"));
}

/** The first signal starts a graceful shutdown; a second ends the process at once. */
function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
}

/** A store that is down fails many times a second in the same way, so each message is written once a minute. */
function errorLog(): (error: unknown) => void {
  const recent = new Set<string>();
  setInterval(() => recent.clear(), 60_000).unref();
  return (error) => {
    const message = printable(messageOf(error));
    if (!recent.has(message)) process.stderr.write(`${new Date().toISOString()} ${message}\n`);
    recent.add(message);
  };
}

function portNumber(given: string): number {
  if (!/^\d{1,5}$/.test(given) || Number(given) > 65_535) throw new InvalidArgumentError("Give 0 to 65535.");
  return Number(given);
}

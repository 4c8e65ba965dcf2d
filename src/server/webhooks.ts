import { createHmac } from "node:crypto";
import { invalidOption } from "../core/errors.js";
import { assertKnownKeys } from "../core/options.js";
import type { TicketEvent, TicketHandler } from "../review/outbox.js";
import { parseUrl } from "./access/hosts.js";

/** Where staff hear of new, overdue and settled tickets. */
export interface Webhook {
  /** A Slack incoming webhook, or any endpoint that takes JSON. */
  url: string;
  /** Signs each request as Standard Webhooks does: `whsec_` and base64, or plain text. */
  secret: string;
}

const TIMEOUT_MS = 10_000;
const SHORTEST_SECRET_BYTES = 16;

const KINDS = { call: "a held call", text: "flagged text", escalation: "a handover", unknown: "an unknown result" };

/** Posts one event. It throws unless the receiver took it, so that the outbox tries again. */
export function webhookHandler(webhook: Webhook, deskUrl: () => string | undefined): TicketHandler {
  assertKnownKeys("A webhook", webhook, ["url", "secret"]);
  const url = parseUrl(webhook.url);
  // The address is never quoted: for Slack it is the credential.
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw invalidOption("A webhook's URL is not valid.", "Give an http or https address with no user or password.");
  const secret = secretBytes(String(webhook.secret ?? ""));
  if (secret.length < SHORTEST_SECRET_BYTES) {
    throw invalidOption(
      `A webhook needs a secret of at least ${SHORTEST_SECRET_BYTES} bytes.`,
      "Make one with `openssl rand -hex 24`, and give it as `secret` or BANISTER_WEBHOOK_SECRET.",
    );
  }
  return async (event) => {
    if (event.type === "asked" || event.type === "queued") return;
    const body = JSON.stringify(payloadOf(event, deskUrl()));
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", secret).update(`${event.id}.${timestamp}.${body}`).digest("base64");
    const headers = {
      "content-type": "application/json",
      "webhook-id": event.id,
      "webhook-timestamp": timestamp,
      "webhook-signature": `v1,${signature}`,
    };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal }).catch(() => {});
    await response?.body?.cancel();
    if (response?.ok) return;
    const failure = response ? `answered ${response.status}` : "could not be reached";
    throw new Error(`The webhook at ${url.host} ${failure}. It will be tried again.`);
  };
}

function secretBytes(secret: string): Buffer {
  return secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : Buffer.from(secret);
}

/** It names no user or conversation: applications often use a phone number for those. */
function payloadOf({ id, type, ticket, reviewer }: TicketEvent, deskUrl: string | undefined): object {
  const { user: _user, conversation: _conversation, ...shared } = ticket;
  const subject = `${KINDS[ticket.kind]}${ticket.tool === undefined ? "" : ` (${ticket.tool})`}`;
  const headline = {
    opened: `${ticket.id} needs a person: ${subject}, ${ticket.risk} risk`,
    overdue: `${ticket.id} is overdue: ${subject}`,
    settled: `${ticket.id} was ${ticket.status} by ${reviewer}: ${subject}`,
  }[type as "opened" | "overdue" | "settled"];
  const url = deskUrl && `${deskUrl}#/tickets/${ticket.id}`;
  // A summary can quote an attacker, so it is plain text, in which Slack makes no links or mentions.
  const plain = (text: string): object => ({ type: "section", text: { type: "plain_text", text, emoji: false } });
  const link = { type: "section", text: { type: "mrkdwn", text: `<${escapeSlack(url ?? "")}|Open the ticket>` } };
  return {
    text: escapeSlack(headline),
    blocks: [plain(`${headline}\n${ticket.summary}`), ...(url ? [link] : [])],
    unfurl_links: false,
    unfurl_media: false,
    event: { id, type, ticket: shared, reviewer, url },
  };
}

function escapeSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

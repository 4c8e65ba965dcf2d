import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Context } from "hono";
import { getMimeType } from "hono/utils/mime";
import { Refusal } from "./refusal.js";

/** The same from src/server and from dist/server. */
const FOLDER = new URL("../../dist/desk/", import.meta.url);
/** Stands in the built page wherever a nonce belongs. See desk/vite.config.ts. */
const NONCE_MARK = "BANISTER_NONCE";

const HEADERS = {
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

/** The desk's one page. It holds no data, so it needs no key. */
export async function deskPage(c: Context): Promise<Response> {
  // The page names its files and the API by relative addresses.
  if (!c.req.path.endsWith("/")) return c.redirect(`${c.req.path}/`);
  const page = await readBuilt("index.html");
  if (!page) return c.text("The desk has not been built. Run `npm run build`. The API works without it.", 503);
  const nonce = randomBytes(16).toString("base64");
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  const headers = { ...HEADERS, "content-security-policy": policy.join("; "), "cache-control": "no-store" };
  return c.html(page.toString().replaceAll(NONCE_MARK, nonce), 200, headers);
}

export async function deskAsset(c: Context): Promise<Response> {
  const name = c.req.param("name") ?? "";
  const file = /^[\w-]+\.\w+$/.test(name) ? await readBuilt(`assets/${name}`) : undefined;
  if (!file) throw new Refusal("NOT_FOUND", "The desk has no such file. Reload the page.");
  return c.body(new Uint8Array(file), 200, {
    ...HEADERS,
    "content-type": getMimeType(name) ?? "application/octet-stream",
    // Each name holds a hash of its content.
    "cache-control": "public, max-age=31536000, immutable",
  });
}

function readBuilt(path: string): Promise<Buffer | undefined> {
  return readFile(new URL(path, FOLDER)).catch(() => undefined);
}

import { invalidOption } from "../../core/errors.js";
import { siteOf } from "../../detect/urls.js";
import { keyOf } from "./values.js";

/** What a `*` may stand for. Nothing in it can start another address, so `*@a.com` refuses `evil.com/?@a.com`. */
const NAME_PART = /^[\w.+'-]*$/;
/** After a slash it may stand for any further path, except one that climbs back out. */
const PATH_PART = /^(?!.*(?:\.\.|%2e|%2f|%5c))[^\s\\,;]*$/i;
const URL_PATTERN = /^(https?:\/\/)?((?:\*\.)?[\w-]+(?:\.[\w-]+)*(?::\d+)?)(\/.*)?$/i;

/** The values and `*` patterns that the application vouches for. */
export class TrustedDestinations {
  readonly #values = new Set<string>();
  readonly #patterns: string[][] = [];
  readonly #sites: { host: string[]; path: string[] | undefined; secure: boolean }[] = [];
  readonly #everything: boolean;

  constructor(entries: readonly string[] = []) {
    if (!Array.isArray(entries) || entries.some((entry) => typeof entry !== "string" || entry.trim() === "")) {
      throw invalidOption("`trustedDestinations` must be a list of strings.", 'Try `["*@example.com"]`.');
    }
    this.#everything = entries.includes("*");
    for (const entry of entries) {
      if (entry.includes("*")) this.#patterns.push(entry.trim().toLowerCase().split("*"));
      else this.#values.add(keyOf(entry));
      const [, scheme, host, path] = URL_PATTERN.exec(entry.trim()) ?? [];
      if (host === undefined || !(scheme || host.includes("."))) continue;
      this.#sites.push({
        host: host.toLowerCase().split("*"),
        path: path === "/" ? undefined : path?.split("*"),
        secure: scheme?.toLowerCase() === "https://",
      });
    }
  }

  /** `key` is from `keyOf`. */
  has(key: string): boolean {
    return this.#everything || this.#values.has(key) || this.#patterns.some((parts) => matches(parts, key, false));
  }

  /** A host with no path covers the whole site. The URL is matched as parsed, never as written. */
  hasUrl(url: URL, key: string): boolean {
    if (this.#everything || this.#values.has(key)) return true;
    if (url.username || url.password) return false;
    if (url.protocol !== "https:" && url.protocol !== "http:") return this.has(key);
    return this.#sites.some(
      ({ host, path, secure }) =>
        (!secure || url.protocol === "https:") &&
        [url.host, siteOf(url), `www.${url.host}`].some((name) => matches(host, name, false)) &&
        (!path || matches(path, url.pathname + url.search, true)),
    );
  }
}

/** Takes each literal part at its first place, so that there is no backtracking. */
function matches(parts: readonly string[], text: string, inPath: boolean): boolean {
  const first = parts[0] as string;
  if (parts.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let gap = inPath || first.includes("/") ? PATH_PART : NAME_PART;
  let at = first.length;
  for (let index = 1; index < parts.length; index++) {
    const part = parts[index] as string;
    const found = index === parts.length - 1 ? text.length - part.length : text.indexOf(part, at);
    if (found < at || !text.startsWith(part, found) || !gap.test(text.slice(at, found))) return false;
    if (part.includes("/")) gap = PATH_PART;
    at = found + part.length;
  }
  return true;
}

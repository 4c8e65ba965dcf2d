import type { JsonObject } from "../../core/json.js";
import type { ToolFacts } from "../../core/tool-facts.js";
import { siteOf } from "../../detect/urls.js";
import { type Aim, type CallParts, factsOfName, readCall } from "./arguments.js";
import { folderOf } from "./evidence.js";

/** What people have approved in this conversation. */
export class Approvals {
  readonly #values = new Set<string>();
  readonly #byTool = new Set<string>();
  readonly #targetsByWord = new Set<string>();
  readonly #sites = new Set<string>();
  readonly #folders = new Set<string>();

  add(tool: ToolFacts, args: JsonObject): void {
    const { aims, leaves } = readCall(tool, args);
    for (const { name, text } of leaves) this.#byTool.add(`${tool.name}\n${name}\n${text}`);
    for (const { key, url, role, inContent, name, text } of aims) {
      // A reviewer who lets a message mention an address or a link has not agreed to go there.
      if (inContent) {
        if (url) this.#values.add(`mention ${tool.name} ${key}`);
        continue;
      }
      this.#values.add(`${role} ${key}`);
      this.#byTool.add(`${tool.name}\n${name}\n${text}`);
      if (role === "target") for (const word of factsOfName(tool.name).stems) this.#targetsByWord.add(`${word} ${key}`);
      if (!url) continue;
      this.#sites.add(siteOf(url));
      this.#folders.add(folderOf(url));
    }
  }

  /** Whether approvals may vouch for this call. A payment needs its own, and so does a new amount of anything. */
  cover(tool: ToolFacts, { leaves }: CallParts): boolean {
    if (tool.money !== undefined || this.#byTool.size === 0) return false;
    return leaves.every((leaf) => !/\bamount$/.test(factsOfName(leaf.name).spaced) || this.hasSame(tool, leaf));
  }

  /** An approved destination may be acted on, but an approved target is no place to send things. */
  has(tool: ToolFacts, { role, key, inContent }: Aim): boolean {
    if (inContent && this.#values.has(`mention ${tool.name} ${key}`)) return true;
    return this.#values.has(`destination ${key}`) || (role === "target" && this.#values.has(`target ${key}`));
  }

  /** This very text was approved in this argument of this tool. */
  hasSame(tool: ToolFacts, { name, text }: { name: string; text: string }): boolean {
    return this.#byTool.has(`${tool.name}\n${name}\n${text}`);
  }

  /** A target that was approved for this kind of action: for the cart, then the checkout, but not for a deletion. */
  hasChosen(tool: ToolFacts, aim: Aim): boolean {
    const { verbs } = factsOfName(tool.name);
    return this.hasSame(tool, aim) || verbs.some((verb) => this.#targetsByWord.has(`${verb} ${aim.key}`));
  }

  hasSite(site: string): boolean {
    return this.#sites.has(site);
  }

  hasFolder(folder: string): boolean {
    return this.#folders.has(folder);
  }
}

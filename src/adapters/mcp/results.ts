import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { isRecord, type Json, parseJson } from "../../core/json.js";
import { MEDIA_WITHHELD } from "../tools-results.js";

/** A server's result as one value for the gate, and the way back from what the gate makes of it. */
export interface Packed {
  value: Json;
  unpack(checked: string): CallToolResult;
}

/** The text and the structured copy are checked as one, so they are masked alike. Nothing else of the result goes on. */
export function pack({ content = [], structuredContent }: CallToolResult, allowMedia: boolean): Packed {
  const media = allowMedia ? content.flatMap(mediaOf) : [];
  const text = content.flatMap((block) => textOf(block, allowMedia)).join("\n");
  const result = (words: string, structured?: unknown): CallToolResult => ({
    content: [{ type: "text", text: words }, ...media],
    ...(isRecord(structured) && { structuredContent: structured }),
  });
  if (structuredContent === undefined) return { value: text, unpack: result };

  const structured = structuredContent as Json;
  const [only, ...others] = isRecord(structured) ? Object.entries(structured) : [];
  if (only?.[1] === text && others.length === 0 && /^(content|result|text)$/.test(only[0]))
    return { value: text, unpack: (checked) => result(checked, { [only[0]]: checked }) };
  if (text === "" || isDeepStrictEqual(parseJson(text), structured))
    return { value: structured, unpack: (checked) => result(checked, parseJson(checked)) };
  // A copy of media in the structure would be unread, and too long to be of use.
  if (content.some((block) => mediaOf(block).length > 0)) return { value: text, unpack: result };
  return {
    value: [text, structured],
    unpack(checked) {
      // Cutting out a passage can break the syntax. Then the text alone carries what is left.
      const copies = parseJson(checked);
      return Array.isArray(copies) && typeof copies[0] === "string" ? result(copies[0], copies[1]) : result(checked);
    },
  };
}

function textOf(block: ContentBlock, allowMedia: boolean): string[] {
  if (block.type === "text") return [block.text];
  if (block.type === "resource_link") return [[block.name, block.uri, block.description ?? []].flat().join(" ")];
  if (block.type === "resource" && "text" in block.resource) return [block.resource.uri, block.resource.text];
  return allowMedia && block.type !== "resource" ? [] : [MEDIA_WITHHELD];
}

function mediaOf(block: ContentBlock): ContentBlock[] {
  if (block.type !== "image" && block.type !== "audio") return [];
  return [{ type: block.type, data: block.data, mimeType: block.mimeType }];
}

import { isRecord } from "../core/json.js";

export const MEDIA_WITHHELD = "[An image, sound or file was withheld: no check can read it.]";

const MEDIA_TYPE = /^(input_)?(image|image_url|file|audio|video)$/;
const PAYLOAD_KEYS = ["data", "base64", "source", "image", "imageUrl", "image_url", "file", "fileData", "input_audio"];

/** Whether a framework would send it to the model as text or media, not as data. */
export function isBlock(value: unknown): boolean {
  return isText(value) || isMedia(value);
}

/** What a tool's content blocks say. Frameworks take any records with a `type` for blocks; those are given as JSON. */
export function textOfBlocks(blocks: readonly unknown[]): string {
  const shown = blocks.map((block) => (isMedia(block) ? MEDIA_WITHHELD : block));
  if (blocks.length === 0 || !blocks.every(isBlock)) return JSON.stringify(shown);
  return shown.map((block) => (isText(block) ? block.text : block)).join("\n");
}

function isText(value: unknown): value is { text: string } {
  return isRecord(value) && value.type === "text" && typeof value.text === "string";
}

/** A folder's listing has entries of the type `file` too. */
function isMedia(value: unknown): boolean {
  if (!isRecord(value) || !MEDIA_TYPE.test(String(value.type))) return false;
  return PAYLOAD_KEYS.some((key) => key in value) || String(value.url).startsWith("data:");
}

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder } from "./shop.js";

/** A folder with these files, removed after the test. */
export function folderOf(files: Record<string, string>): string {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** A NeMo config.yml whose models are all at `url`, each named after its type. */
export function nemoConfig(url: string, rest: string, types = ["main"]): string {
  const models = types.map(
    (type) => `  - { type: ${type}, engine: openai, model: ${type}, parameters: { base_url: "${url}" } }`,
  );
  return `models:\n${models.join("\n")}\n${rest}`;
}

export const SELF_CHECK = `rails:
  input: { flows: [self check input] }
  output: { flows: [self check output] }
prompts:
  - task: self_check_input
    content: |
      Judge this: "{{ user_input }}"
      Block it?
  - task: self_check_output
    content: 'Judge the reply "{{ bot_response }}" to "{{ user_input }}"'
`;

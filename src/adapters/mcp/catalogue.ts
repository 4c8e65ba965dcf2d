import type { Client, Tool } from "@modelcontextprotocol/client";
import { type Json, toJson } from "../../core/json.js";
import type { ToolFacts } from "../../core/tool-facts.js";
import { Conversation } from "../../guard/conversation.js";
import { reconcile } from "../history.js";
import type { DefinitionEntry } from "../history-definitions.js";
import { checkPins, type KnownServer } from "./pins.js";
import { currentTools } from "./upstream.js";

const INSTRUCTIONS = "its instructions";

/** What the client may be told of a server: its allowed tools and its instructions, pinned and screened. */
export class Catalogue {
  readonly #chat: Conversation;
  readonly #client: Client;
  readonly #server: KnownServer;
  readonly #usable: Map<string, Tool>;
  #withheld = new Map<string, string>();
  #refreshing: Promise<unknown> = Promise.resolve();

  /** It keeps `usable`, which the gate reads, up to date. */
  constructor(chat: Conversation, client: Client, server: KnownServer, usable: Map<string, Tool>) {
    this.#chat = chat;
    this.#client = client;
    this.#server = server;
    this.#usable = usable;
  }

  /** The tickets on which something waits. */
  get tickets(): string[] {
    return [...this.#withheld.values()];
  }

  ticketFor(tool: string): string | undefined {
    return this.#withheld.get(subjectOf(tool));
  }

  /** Lists the server's tools again. If that fails, none is usable until it succeeds. */
  refresh(): Promise<void> {
    const refreshed = this.#refreshing.then(() => this.#compare());
    this.#refreshing = refreshed.catch(() => this.#usable.clear());
    return refreshed;
  }

  /** The tool as it was pinned, once any change that the server announced has been looked at. */
  async find(name: string): Promise<Tool | undefined> {
    await this.#refreshing;
    if (!this.#usable.has(name) && this.#factsOf(name)) await this.refresh();
    return this.#usable.get(name);
  }

  /** Output schemas are left out, because a masked result would not fit them. */
  async list(): Promise<Tool[]> {
    await this.refresh();
    const allowed = (await this.#chat.tools()).flatMap(({ name, description, parameters }) => {
      const tool = this.#usable.get(name);
      if (!tool) return [];
      const theirs = toJson({
        title: tool.title,
        description: description ? undefined : tool.description,
        inputSchema: parameters,
      });
      return { name, words: entryOf(theirs, "server"), own: description ? [entryOf({ description })] : [] };
    });
    await reconcile(
      this.#chat,
      allowed.flatMap(({ words, own }) => [words, ...own]),
    );
    return allowed.map(({ name, words, own }) => {
      const { inputSchema, ...rest } = Object.assign({}, words.value, own[0]?.value) as Partial<Tool>;
      const annotations = hintsOf(this.#factsOf(name) as ToolFacts);
      return { ...rest, name, inputSchema: { ...inputSchema, type: "object" }, annotations };
    });
  }

  async instructions(): Promise<string | undefined> {
    const text = this.#client.getInstructions();
    if (!text || this.#withheld.has(INSTRUCTIONS)) return undefined;
    const entry = entryOf(text, "server");
    await reconcile(this.#chat, [entry]);
    return entry.value as string;
  }

  async #compare(): Promise<void> {
    const listed = (await currentTools(this.#client)).filter(({ name }) => this.#factsOf(name));
    const tools = new Map(listed.map((tool) => [tool.name, tool]));
    const definitions = new Map([...tools].map(([name, tool]) => [subjectOf(name), definitionOf(tool)]));
    definitions.set(INSTRUCTIONS, this.#client.getInstructions() ?? "");
    const { runtime } = Conversation.internalsOf(this.#chat);
    this.#withheld = await runtime.use((engine) => checkPins(engine, this.#server, definitions));
    this.#usable.clear();
    for (const [name, tool] of tools) if (!this.ticketFor(name)) this.#usable.set(name, tool);
  }

  #factsOf(name: string): ToolFacts | undefined {
    return Conversation.internalsOf(this.#chat).runtime.settings.tools.get(name)?.facts;
  }
}

function entryOf(value: Json, author?: "server"): DefinitionEntry {
  return { kind: "definition", value, author };
}

function subjectOf(tool: string): string {
  return `the tool ${JSON.stringify(tool)}`;
}

function definitionOf({ title, description, inputSchema, outputSchema, annotations }: Tool): Json {
  return toJson({ title, description, inputSchema, outputSchema, annotations });
}

/** Clients skip their own confirmation on these hints, so they come from the policy. */
function hintsOf({ effect, reversible, money }: ToolFacts): Tool["annotations"] {
  const readOnlyHint = effect === "read" && money === undefined;
  return { readOnlyHint, destructiveHint: !readOnlyHint && !reversible };
}

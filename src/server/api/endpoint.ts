import type { Context } from "hono";
import { z } from "zod";
import { andThen } from "../../core/deadline.js";
import type { Json } from "../../core/json.js";
import { compileSchema, describeProblems } from "../../core/schema.js";
import type { Identity, Permission, ServerEnv } from "../access/roles.js";
import { Refusal } from "../refusal.js";

/** What a handler is given. */
class Given<Params, Query, Body> {
  readonly params: Params;
  readonly query: Query;
  readonly body: Body;
  readonly #c: Context<ServerEnv>;
  #tookContext = false;

  constructor(c: Context<ServerEnv>, params: Params, query: Query, body: Body) {
    this.params = params;
    this.query = query;
    this.body = body;
    this.#c = c;
  }

  get identity(): Identity {
    return this.#c.get("identity");
  }

  get c(): Context<ServerEnv> {
    this.#tookContext = true;
    return this.#c;
  }

  /** Hono adds any status or cookie that was set on `c`, but through a `Headers`, which is a tenth of a request's time. */
  respond(reply: unknown): Response {
    const json = JSON.stringify(reply);
    const headers = { "content-type": "application/json", "cache-control": "no-store" };
    return this.#tookContext ? this.#c.newResponse(json, undefined, headers) : new Response(json, { headers });
  }
}

interface Definition<Params, Query, Body, Reply> {
  /** Names the method in generated clients. */
  id: string;
  method: "get" | "post" | "delete";
  path: string;
  needs: Permission;
  summary: string;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Default `JSON.parse`. */
  parseBody?(text: string): unknown;
  /** The JSON that it gives, or the media types of anything else. */
  reply: z.ZodType<Reply> | string[];
  /** Statuses other than 200 that have the same body, and what each means. */
  statuses?: Record<number, string>;
  handle(given: Given<Params, Query, Body>): Promise<NoInfer<Reply> | Response>;
}

/** One operation of the API. Its schemas both validate requests and make the OpenAPI document. */
export interface Endpoint extends Omit<Definition<unknown, unknown, unknown, unknown>, "handle"> {
  serve(c: Context<ServerEnv>): Promise<Response>;
}

const MOST_PROBLEMS = 20;
const UTF8 = new TextDecoder("utf-8", { fatal: true });

export function endpoint<Params, Query, Body, Reply = never>({
  handle,
  parseBody = JSON.parse,
  ...definition
}: Definition<Params, Query, Body, Reply>): Endpoint {
  const readParams = reader("path", definition.params);
  // A misspelt filter must not quietly give everything.
  const readQuery = reader("query", definition.query ?? (z.strictObject({}) as z.ZodType<Query>));
  const readBody = reader("body", definition.body);
  return {
    ...definition,
    async serve(c) {
      const params = await readParams(definition.params ? c.req.param() : null);
      const query = await readQuery(queryOf(c));
      const body = await readBody(definition.body ? parseJson(await c.req.arrayBuffer(), parseBody) : null);
      const given = new Given(c, params, query, body);
      const reply = await handle(given);
      return reply instanceof Response ? reply : given.respond(reply);
    },
  };
}

function reader<T>(part: string, schema: z.ZodType<T> | undefined): (value: Json) => T | Promise<T> {
  const compiled = schema && compileSchema<T>(part, schema);
  return (given) =>
    andThen(compiled?.parse(given), (parsed) => {
      if (!parsed?.problems) return parsed?.value as T;
      const problems = parsed.problems.slice(0, MOST_PROBLEMS);
      throw new Refusal("INVALID_INPUT", `The request's ${part} is not valid. ${describeProblems(problems)}`, problems);
    });
}

/** A filter that is given twice stays a list, which no schema takes. */
function queryOf(c: Context): Json {
  return Object.fromEntries(
    Object.entries(c.req.queries()).map(([name, all]) => [name, all.length > 1 ? all : all.join()]),
  );
}

function parseJson(bytes: ArrayBuffer, parse: (text: string) => unknown): Json {
  try {
    return bytes.byteLength === 0 ? {} : (parse(UTF8.decode(bytes)) as Json);
  } catch {
    // The parser's own message would quote the text, which may be private.
    throw new Refusal("INVALID_INPUT", "The request's body is not JSON. Send one JSON object, in UTF-8.");
  }
}

import type { Compilable, CompiledQuery } from "kysely";
import type { Db } from "./tables.js";

/** Stands where a value will go. */
class Slot {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/**
 * A query that is built once per kind of database, for those that every step runs: building costs more than running.
 * `build` is given stand-ins, so it may only place its values, never branch on them or spread them.
 */
export function prepared<Values extends object, Row>(
  build: (db: Db, values: Values) => Compilable<Row>,
): (db: Db, values: Values) => Promise<Row[]> {
  const byDialect = new Map<unknown, CompiledQuery<Row>>();
  const slots = new Proxy({} as Values, { get: (_, name) => new Slot(String(name)) });
  return async (db, values) => {
    const dialect = db.getExecutor().adapter.constructor;
    const query = byDialect.get(dialect) ?? build(db, slots).compile();
    byDialect.set(dialect, query);
    const parameters = query.parameters.map((value) =>
      value instanceof Slot ? values[value.name as keyof Values] : value,
    );
    return (await db.executeQuery<Row>({ sql: query.sql, query: query.query, queryId: query.queryId, parameters }))
      .rows;
  };
}

/** The stand-ins for these columns, as `values` or `set` takes them. */
export function columns<Values, Name extends keyof Values>(values: Values, names: readonly Name[]): Pick<Values, Name> {
  return Object.fromEntries(names.map((name) => [name, values[name]])) as Pick<Values, Name>;
}

import type { Compilable, SelectQueryBuilder } from "kysely";
import type { Db, Dialect, Statement } from "./backend.js";
import type { Tables } from "./tables.js";

// Queries that every step runs are built once per kind of database: building costs more than running.

/** It is given stand-ins, so it may only place its values, never branch on them or spread them. */
type Build<Values, Row> = (db: Db, values: Values) => Compilable<Row>;

/** Stands where a value will go. */
class Slot {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

interface Compiled extends Statement {
  parameters: readonly unknown[];
}

let compiledSoFar = 0;

export function preparedQuery<Values extends object, Row>(
  build: Build<Values, Row>,
): (db: Db, values: Values) => Row[] | Promise<Row[]> {
  const compiledFor = compiler(build);
  return (db, values) => {
    const compiled = compiledFor(db);
    return db.query(compiled, fill(compiled, values));
  };
}

/** A write that nothing waits for: it takes effect before the next query, and if it fails its transaction does. */
export function preparedWrite<Values extends object>(build: Build<Values, unknown>): (db: Db, values: Values) => void {
  const compiledFor = compiler(build);
  return (db, values) => {
    const compiled = compiledFor(db);
    db.send(compiled, fill(compiled, values));
  };
}

/** The stand-ins for these columns, as `values` or `set` takes them. */
export function columns<Values, Name extends keyof Values>(values: Values, names: readonly Name[]): Pick<Values, Name> {
  return Object.fromEntries(names.map((name) => [name, values[name]])) as Pick<Values, Name>;
}

/** Keeps other writers off the rows until the transaction ends. In SQLite a transaction already has the whole file. */
export function locking<Table extends keyof Tables, Row>(
  { dialect }: Db,
  select: SelectQueryBuilder<Tables, Table, Row>,
): Compilable<Row> {
  return dialect === "postgres" ? select.forUpdate() : select;
}

function compiler<Values extends object>(build: Build<Values, unknown>): (db: Db) => Compiled {
  const byDialect: { [D in Dialect]?: Compiled } = {};
  const compile = (db: Db): Compiled => {
    const slots = new Proxy({} as Values, { get: (_, name) => new Slot(String(name)) });
    const { sql, parameters } = build(db, slots).compile();
    return { name: `banister_${++compiledSoFar}`, text: sql, parameters };
  };
  return (db) => {
    byDialect[db.dialect] ??= compile(db);
    return byDialect[db.dialect] as Compiled;
  };
}

function fill<Values>({ parameters }: Compiled, values: Values): unknown[] {
  return parameters.map((value) => (value instanceof Slot ? values[value.name as keyof Values] : value));
}

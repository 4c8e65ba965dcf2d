import { createRequire } from "node:module";
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { Ajv, ErrorObject } from "ajv";
import { andThen } from "./deadline.js";
import { invalidOption, messageOf } from "./errors.js";
import { isRecord, type Json, type JsonObject } from "./json.js";

export type JsonSchema = { [keyword: string]: unknown; "~standard"?: never };

/** Any Standard Schema (Zod, Valibot, ArkType), or JSON Schema. */
export type Schema<Output = unknown> = StandardSchemaV1<unknown, Output> | JsonSchema;

/** One thing wrong with a value, fit to show a customer or send back to a model. */
export interface Problem {
  /** A dotted path; empty for the value as a whole. */
  field: string;
  message: string;
}

export type Parsed<T> = { value: T; problems?: undefined } | { value?: undefined; problems: Problem[] };

export interface CompiledSchema<T = unknown> {
  /** Reports every problem at once. It may change `value`, so pass a copy. */
  parse(value: Json): Parsed<T> | Promise<Parsed<T>>;
  /** What a model or a form is shown, if the schema can be written as JSON Schema. */
  describe(): JsonObject | undefined;
}

/** `lenient` ignores unknown JSON Schema keywords, for schemas that the user did not write. */
export function compileSchema<T>(owner: string, schema: Schema<T>, { lenient = false } = {}): CompiledSchema<T> {
  if (isStandard(schema)) return fromStandard(schema);
  try {
    if (!isRecord(schema)) throw new Error("it is not an object");
    return fromJsonSchema(schema, lenient);
  } catch (error) {
    throw invalidOption(
      `${owner} is not a valid schema: ${messageOf(error)}.`,
      "Give a Standard Schema or JSON Schema.",
    );
  }
}

/** Each property's schema by name, if `schema` lists them and invites no others. */
export function listedProperties(schema: JsonSchema | undefined): Record<string, unknown> | undefined {
  return isRecord(schema?.properties) && !schema.additionalProperties ? schema.properties : undefined;
}

export function describeProblems(problems: readonly Problem[]): string {
  return problems.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join("; ");
}

export function isStandard<T>(schema: Schema<T>): schema is StandardSchemaV1<unknown, T> {
  return schema?.["~standard"] !== undefined;
}

function fromStandard<T>({ "~standard": standard }: StandardSchemaV1<unknown, T>): CompiledSchema<T> {
  const problemOf = ({ path = [], message }: StandardSchemaV1.Issue): Problem => ({
    field: path.map((step) => String(typeof step === "object" ? step.key : step)).join("."),
    message,
  });
  return {
    parse: (value) =>
      andThen(standard.validate(value), (result) =>
        result.issues ? { problems: result.issues.map(problemOf) } : result,
      ),
    describe() {
      try {
        const options = { target: "draft-07", libraryOptions: { unrepresentable: "any" } };
        return (standard as Partial<StandardJSONSchemaV1.Props>).jsonSchema?.input(options) as JsonObject | undefined;
      } catch {
        // The standard lets a library throw for what JSON Schema cannot say, such as a custom test.
        return undefined;
      }
    },
  };
}

function fromJsonSchema<T>(schema: JsonSchema, lenient: boolean): CompiledSchema<T> {
  const { $schema, ...rest } = schema;
  const validate = validatorFor(/draft-0\d/.test(String($schema)) ? "ajv" : "ajv/dist/2020.js", lenient).compile<T>(
    rest,
  );
  return {
    parse: (value) =>
      validate(value) ? { value: value as T } : { problems: (validate.errors ?? []).map(problemFromAjv) },
    describe: () => schema as JsonObject,
  };
}

const validators = new Map<string, Ajv>();

function validatorFor(module: string, lenient: boolean): Ajv {
  const key = `${module} ${lenient}`;
  let ajv = validators.get(key);
  if (!ajv) {
    const require = createRequire(import.meta.url);
    const Validator: typeof Ajv = require(module).default;
    // A misspelt keyword would otherwise be a limit that is never enforced.
    const strictness = { strictSchema: !lenient, strictTypes: false, strictTuples: false, logger: false as const };
    ajv = new Validator({
      allErrors: true,
      useDefaults: true,
      ownProperties: true,
      addUsedSchema: false,
      ...strictness,
    });
    require("ajv-formats").default(ajv);
    validators.set(key, ajv);
  }
  return ajv;
}

function problemFromAjv({ instancePath, message = "is not valid", params }: ErrorObject): Problem {
  const path = [...instancePath.split("/").slice(1), params.missingProperty ?? params.additionalProperty ?? []].flat();
  return {
    field: path.join("."),
    message: params.allowedValues ? `must be one of ${params.allowedValues.join(", ")}` : message,
  };
}

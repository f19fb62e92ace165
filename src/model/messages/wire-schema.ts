import * as z from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

/** The API refuses these keywords, so the model reads them in the description and zod enforces them. */
const UNSUPPORTED_KEYWORDS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "pattern",
  "format",
] as const;

/** The schema of a structured reply. Every property is required, since the API allows few optional ones. */
export const replyWireSchema = memoized((schema) =>
  restrict(z.toJSONSchema(schema, { io: "output", unrepresentable: "any", cycles: "throw" }), true),
);

export const toolWireSchema = memoized((schema) => {
  const full = z.toJSONSchema(schema, { io: "input", unrepresentable: "any", cycles: "throw" });
  return { ...restrict(full, false), type: "object" as const };
});

/** Caches each conversion, because every question uses the same few schemas. */
function memoized<Wire>(convert: (schema: z.ZodType) => Wire): (schema: z.ZodType) => Wire {
  const known = new WeakMap<z.ZodType, Wire>();
  return (schema) => {
    const wire = known.get(schema) ?? convert(schema);
    known.set(schema, wire);
    return wire;
  };
}

function restrict(schema: Schema | boolean, requireAll: boolean): Schema {
  if (typeof schema === "boolean") return {};
  const bounds = UNSUPPORTED_KEYWORDS.filter(
    (keyword) => schema[keyword] !== undefined && Math.abs(Number(schema[keyword])) !== Number.MAX_SAFE_INTEGER,
  ).map((keyword) => `${keyword}: ${schema[keyword]}`);
  const description = [schema.description, bounds.length > 0 && `(${bounds.join(", ")})`].filter(Boolean).join(" ");
  return { ...shapeOf(schema, requireAll), ...(description && { description }) };
}

function shapeOf(schema: Schema, requireAll: boolean): Schema {
  const inner = (child: Schema | boolean): Schema => restrict(child, requireAll);
  const { type, items } = schema;
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return { anyOf: options.map(inner) };
  if (Array.isArray(type) && !schema.enum) {
    return { anyOf: type.map((one) => shapeOf({ ...schema, type: one }, requireAll)) };
  }
  if (type === "array") return { type, items: Array.isArray(items) ? { anyOf: items.map(inner) } : inner(items ?? {}) };
  if (type === "object") {
    const entries = Object.entries(schema.properties ?? {});
    return {
      type,
      properties: Object.fromEntries(entries.map(([name, child]) => [name, inner(child)])),
      required: requireAll ? entries.map(([name]) => name) : (schema.required ?? []),
      additionalProperties: false,
    };
  }
  const values = schema.const === undefined ? schema.enum : [schema.const];
  return { ...(type && { type }), ...(values && { enum: values }) };
}

const KEYWORDS = new Set(
  "type properties required additionalProperties items enum const anyOf allOf $ref $defs definitions default description title pattern format minItems".split(
    " ",
  ),
);
const FORMATS = new Set("date-time time date duration email hostname uri ipv4 ipv6 uuid".split(" "));

/** The first way in which one request's enforced schemas break the rules of structured output. */
export function schemaProblem(schemas: object[]): string | undefined {
  const counts = { optional: 0, unions: 0 };
  for (const schema of schemas) {
    const problem = walk(schema, schema, [], counts);
    if (problem) return problem;
  }
  if (counts.optional > 24) return `the schemas have ${counts.optional} optional properties; the limit is 24`;
  if (counts.unions > 16) return `the schemas have ${counts.unions} union-typed properties; the limit is 16`;
}

function walk(node, root, references: string[], counts): string | undefined {
  const problem = nodeProblem(node);
  if (problem) return problem;
  if (node.$ref) {
    if (!node.$ref.startsWith("#")) return "an external $ref is not supported";
    if (references.includes(node.$ref)) return "a recursive schema is not supported";
    const target = node.$ref
      .split("/")
      .slice(1)
      .reduce((parent, key) => parent?.[key], root);
    return walk(target, root, [...references, node.$ref], counts);
  }
  for (const [name, property] of Object.entries(node.properties ?? {})) {
    if (!node.required?.includes(name)) counts.optional++;
    if (property.anyOf || Array.isArray(property.type)) counts.unions++;
  }
  const children = [Object.values(node.properties ?? {}), node.items ?? [], node.anyOf ?? [], node.allOf ?? []].flat();
  return children.map((child) => walk(child, root, references, counts)).find(Boolean);
}

function nodeProblem(node): string | undefined {
  if (typeof node !== "object" || node === null) return "a schema must be an object";
  const unknown = Object.keys(node).find((keyword) => !KEYWORDS.has(keyword));
  if (unknown) return `the schema keyword ${unknown} is not supported`;
  if (!["type", "anyOf", "allOf", "$ref", "enum", "const"].some((key) => key in node)) return "a schema has no type";
  if (node.anyOf && (node.type || node.properties)) return "anyOf may not stand beside type or properties";
  if ([node.type].flat().includes("object") && node.additionalProperties !== false) {
    return "an object needs additionalProperties: false";
  }
  if (node.minItems > 1) return "minItems may only be 0 or 1";
  if (node.format && !FORMATS.has(node.format)) return `the format ${node.format} is not supported`;
  if (node.enum?.some((value) => typeof value === "object" && value !== null)) return "enum values must be primitive";
}

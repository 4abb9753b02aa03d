import type { JsonSchema } from '@behalf/core';
import { dereference, listOf, mapChildren, withObjectRoot } from '@behalf/core/provider';
import { z } from 'zod';

const Type = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);

/** The keywords whose misuse makes a provider refuse the whole request. */
const Keywords: z.ZodType = z.lazy(() => {
  const child = z.union([z.boolean(), Keywords]);
  const list = z.array(child).optional();
  const named = z.record(z.string(), child).optional();
  return z.object({
    type: z.union([Type, z.array(Type)]).optional(),
    description: z.string().optional(),
    required: z.array(z.string()).optional(),
    enum: z.array(z.unknown()).optional(),
    items: z.union([child, z.array(child)]).optional(),
    ...{ properties: named, $defs: named, definitions: named, anyOf: list, oneOf: list, allOf: list },
  });
});

/** Tells a schema that takes any value, which is empty, from one that is not there. */
const marked = (schema: JsonSchema): JsonSchema => ({ ...mapChildren(schema, marked), defined: true });

function checkReferences(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const { $ref } = schema;
  if ($ref !== undefined && (!String($ref).startsWith('#') || Object.keys(dereference({ $ref }, root)).length === 0)) {
    throw new Error(`its schema refers to ${$ref}, which it does not define`);
  }
  return mapChildren(schema, (child) => checkReferences(child, root));
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

/** A schema without the patterns that only its server's language can read. The server still applies them. */
export const withKnownPatterns = (schema: JsonSchema): JsonSchema =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    key === 'pattern' && typeof value === 'string' && !compiles(value) ? undefined : value,
  );

/**
 * A schema as every provider takes it: one plain object at the root. It may accept more than the original, so input
 * is still checked against that. Throws if the schema cannot be offered.
 */
export function wireSchema(original: JsonSchema): JsonSchema {
  const { error } = Keywords.safeParse(original);
  if (error) throw new Error(`its schema is not valid at "${error.issues[0]?.path.join('.')}"`);
  if (!listOf(original.type ?? 'object').includes('object')) throw new Error('its input is not an object');
  checkReferences(original, marked(original));
  return withObjectRoot(original);
}

import type { JsonSchema } from '../tools/schema.js';

/** A JSON object. */
export type Json = Readonly<Record<string, unknown>>;

export const isRecord = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const SCHEMA_MAPS = ['properties', '$defs', 'definitions'];
const SCHEMA_LISTS = ['anyOf', 'oneOf', 'allOf', 'prefixItems'];
const SCHEMA_FIELDS = ['items', 'additionalProperties'];

/** A keyword's value as a list; nothing is an empty one. */
export const listOf = (value: unknown): readonly unknown[] => (value === undefined ? [] : [value].flat());

const asSchema = (value: unknown): JsonSchema => (isRecord(value) ? value : {});

/** The schemas in a keyword such as `anyOf`. */
export const schemasOf = (value: unknown): JsonSchema[] => listOf(value).map(asSchema);

/** An object schema's properties, by name. */
export const propertiesOf = (schema: JsonSchema): [string, JsonSchema][] =>
  Object.entries(asSchema(schema.properties)).map(([name, value]) => [name, asSchema(value)]);

/** Whether a schema describes an object that may hold names which it does not list. */
export const isOpenMap = (schema: JsonSchema): boolean =>
  listOf(schema.type).includes('object') && Boolean(schema.additionalProperties ?? !schema.properties);

/** A copy of `schema` with `change` applied to each schema directly inside it. `name` is a property's name. */
export function mapChildren(schema: JsonSchema, change: (child: JsonSchema, name?: string) => JsonSchema): JsonSchema {
  const copy = { ...schema };
  for (const [keyword, value] of Object.entries(schema)) {
    if (SCHEMA_LISTS.includes(keyword)) copy[keyword] = schemasOf(value).map((child) => change(child));
    if (!isRecord(value)) continue;
    if (SCHEMA_FIELDS.includes(keyword)) copy[keyword] = change(value);
    if (SCHEMA_MAPS.includes(keyword)) {
      const changed = Object.entries(value).map(([name, child]) => [name, change(asSchema(child), name)]);
      copy[keyword] = Object.fromEntries(changed);
    }
  }
  return copy;
}

/** `schema` with the target of its local `$ref` in place of the reference. */
export function dereference(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const { $ref, ...rest } = schema;
  if (typeof $ref !== 'string' || !$ref.startsWith('#')) return schema;
  const steps = $ref.split('/').slice(1);
  const target = steps.reduce<unknown>(
    (at, step) => Reflect.get(Object(at), step.replaceAll('~1', '/').replaceAll('~0', '~')),
    root,
  );
  return { ...asSchema(target), ...rest };
}

const MOST_INLINED = 2000;

/** Writes out every local reference. One that leads back into itself keeps only its type, and is reported. */
export function inlineRefs(root: JsonSchema): { readonly schema: JsonSchema; readonly recursive: boolean } {
  let recursive = false;
  let inlined = 0;
  const inline = (schema: JsonSchema, open: readonly unknown[]): JsonSchema => {
    const { $defs: _defs, definitions: _definitions, ...own } = schema;
    if (typeof own.$ref !== 'string') return mapChildren(own, (child) => inline(child, open));
    const target = dereference(own, root);
    // References that share references can grow exponentially, so past a limit they are cut like a cycle.
    if (!open.includes(own.$ref) && ++inlined <= MOST_INLINED) return inline(target, [...open, own.$ref]);
    recursive = true;
    return { type: target.type, description: target.description };
  };
  return { schema: inline(root, ['#']), recursive };
}

const DEEPEST_UNION = 8;

function flatten(given: JsonSchema, root: JsonSchema, depth: number): JsonSchema {
  const { anyOf, oneOf, allOf, not: _not, enum: _enum, ...own } = dereference(given, root);
  const inner = (list: unknown): JsonSchema[] =>
    depth < DEEPEST_UNION ? schemasOf(list).map((each) => flatten(each, root, depth + 1)) : [];
  const always = [own, ...inner(allOf)];
  const choices = [...inner(anyOf), ...inner(oneOf)];

  const forms = new Map<string, Map<string, JsonSchema>>();
  for (const [name, form] of [...always, ...choices].flatMap(propertiesOf)) {
    forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
  }
  const properties = [...forms].map(([name, each]) => {
    const distinct = [...each.values()];
    return [name, distinct.length === 1 ? distinct[0] : { anyOf: distinct }];
  });
  const inEveryChoice = listOf(choices[0]?.required).filter((name) =>
    choices.every((choice) => listOf(choice.required).includes(name)),
  );
  const required = [...new Set([...always.flatMap((each) => listOf(each.required)), ...inEveryChoice])];
  return {
    ...own,
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  };
}

/**
 * A tool's schema with the plain object at its root that providers demand. A union there becomes one object with the
 * properties of all its members; the gate still validates against the original.
 */
export function withObjectRoot(given: JsonSchema): JsonSchema {
  // A reference into the union would have nowhere left to point.
  const schema = /"\$ref":"#\/(any|one|all)Of\//.test(JSON.stringify(given)) ? inlineRefs(given).schema : given;
  return flatten(schema, schema, 0);
}

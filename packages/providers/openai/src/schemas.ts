import type { JsonSchema, ModelRequest, ToolSpec } from '@behalf/core';
import { type Json, listOf, mapChildren } from '@behalf/core/provider';
import { toStrict } from './strict.js';

/** OpenAI refuses the whole request over one array that does not say what it holds. */
function withItems(given: JsonSchema): JsonSchema {
  const schema = mapChildren(given, withItems);
  return listOf(schema.type).includes('array') && schema.items === undefined ? { ...schema, items: {} } : schema;
}

/** A tool's definition, which both APIs share apart from its wrapping. */
export function functionOf({ name, description, parameters: given }: ToolSpec, strict: boolean | undefined): Json {
  const parameters = withItems(given);
  if (!strict) return { name, description, parameters };
  return { name, description, parameters: toStrict(parameters, `the tool "${name}"`), strict };
}

/** The response format's schema as both APIs take it. There is none unless it has an object at its root. */
export function outputSchemaOf({ responseFormat: format }: ModelRequest): Json | undefined {
  if (format?.type !== 'json_schema' || format.schema.type !== 'object') return undefined;
  const { name, strict = false } = format;
  const schema = withItems(format.schema);
  return { name, schema: strict ? toStrict(schema, `the response format "${name}"`) : schema, strict };
}

import type { ScopeRules } from '@behalf/core';
import { readDataFile } from '@behalf/core/spi';
import * as z from 'zod';
import { existing } from '../setup/paths.js';

const OTHER_KEYWORDS =
  `$schema $id $ref $anchor $comment $defs definitions title description default examples deprecated
  readOnly writeOnly enum const format pattern minLength maxLength contentEncoding contentMediaType minimum maximum
  exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems uniqueItems prefixItems contains minContains maxContains
  unevaluatedItems required minProperties maxProperties propertyNames patternProperties additionalProperties
  unevaluatedProperties dependentRequired dependentSchemas allOf anyOf oneOf not if then else`.split(/\s+/);

const typeName = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);

/** A validator ignores a word that it does not know, so `max: 100` would refuse nothing, and `type: Object` everything. */
const jsonSchema: z.ZodType<Record<string, unknown>> = z.lazy(() =>
  z.strictObject({
    ...Object.fromEntries(OTHER_KEYWORDS.map((keyword) => [keyword, z.unknown().optional()])),
    type: z.union([typeName, z.array(typeName)], `must be among ${typeName.options.join(', ')}`).optional(),
    properties: z.record(z.string(), z.union([z.boolean(), jsonSchema])).optional(),
    items: z.union([z.boolean(), jsonSchema]).optional(),
  }),
);

const permissions = z.strictObject({
  actions: z.array(z.string()).optional(),
  targets: z.array(z.string()).optional(),
  inputs: z.record(z.string(), jsonSchema).optional(),
  maxCalls: z.int().min(0).optional(),
  maxTokens: z.number().min(0).optional(),
  spendCeilingUSD: z.number().min(0).optional(),
  validFor: z.union([z.number(), z.string()]).optional(),
});

const scope = permissions.extend({ id: z.string().optional(), delegable: permissions.optional() });

/** Reads the rules of `AuthorityScope.of` from YAML or JSON. Each of `inputs` is a JSON Schema. */
export async function readScopeFile(path: string): Promise<ScopeRules> {
  return (await readDataFile(existing('file', 'The scope file', path), scope)).value;
}

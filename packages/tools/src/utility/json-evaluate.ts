import { BehalfError } from '@behalf/core';
import { callFunction, isObject, isSame, order } from './json-functions.js';
import type { Query } from './json-syntax.js';

type Of<Type> = Extract<Query, { type: Type }>;

/** As many items as the largest file can hold. */
const LONGEST_LIST = 25_000_000;

const isTrue = (value: unknown): boolean =>
  typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : value === 0 || Boolean(value);

function compare({ name, children: [left, right] }: Of<'Comparator'>, value: unknown): boolean | null {
  const [a, b] = [evaluate(left, value), evaluate(right, value)];
  if (name === 'EQ' || name === 'NE') return isSame(a, b) === (name === 'EQ');
  if (![a, b].every((each) => typeof each === 'number' || typeof each === 'string')) return null;
  const lead = order(a, b);
  return lead === 0 ? name.endsWith('E') : lead < 0 === name.startsWith('L');
}

function slice(items: readonly unknown[], [start, stop, given]: Of<'Slice'>['children']): unknown[] {
  const step = given ?? 1;
  if (step === 0) throw new RangeError('A slice cannot have a step of 0');
  const part =
    step > 0
      ? items.slice(start ?? 0, stop ?? undefined)
      : items.toReversed().slice(-1 - (start ?? -1), stop === null ? undefined : -1 - stop);
  return part.filter((_, at) => at % step === 0);
}

function flatten(items: readonly unknown[]): unknown[] {
  const length = items.reduce<number>((total, item) => total + (Array.isArray(item) ? item.length : 1), 0);
  if (length <= LONGEST_LIST) return items.flat();
  throw new BehalfError('LIMIT_EXCEEDED', `The query builds a list of over ${LONGEST_LIST} items. Filter first.`);
}

const project = (items: unknown, each: Query): unknown =>
  Array.isArray(items) ? items.map((item) => evaluate(each, item)).filter((item) => item !== null) : null;

/**
 * Applies a parsed query. The evaluators on npm give wrong answers to ordinary ones: `jmespath` and its community fork
 * sort 10 before 9 and find no `max_by` among dates, and Powertools' turns 0 into null in `map` and `not_null`.
 */
export function evaluate(query: Query, value: unknown): unknown {
  switch (query.type) {
    case 'Identity':
    case 'Current':
      return value;
    case 'Literal':
      return query.value;
    case 'Field':
      return isObject(value) && Object.hasOwn(value, query.name) ? value[query.name] : null;
    case 'Index':
      return Array.isArray(value) ? (value.at(query.value) ?? null) : null;
    case 'Slice':
      return Array.isArray(value) ? slice(value, query.children) : null;
    case 'Comparator':
      return compare(query, value);
    case 'MultiSelectList':
      return value === null ? null : query.children.map((each) => evaluate(each, value));
    case 'MultiSelectHash':
      if (value === null) return null;
      return Object.fromEntries(query.children.map((pair) => [pair.name, evaluate(pair.value, value)]));
    case 'Function':
      return callFunction(
        query.name,
        query.children.map((each) => evaluate(each, value)),
      );
    case 'ExpressionReference':
      return (item: unknown) => evaluate(query.children[0], item);
  }
  const left = evaluate(query.children[0], value);
  switch (query.type) {
    case 'Subexpression':
      return left === null ? null : evaluate(query.children[1], left);
    case 'IndexExpression':
    case 'Pipe':
      return evaluate(query.children[1], left);
    case 'OrExpression':
    case 'AndExpression':
      return isTrue(left) === (query.type === 'OrExpression') ? left : evaluate(query.children[1], value);
    case 'NotExpression':
      return !isTrue(left);
    case 'Flatten':
      return Array.isArray(left) ? flatten(left) : null;
    case 'Projection':
      return project(left, query.children[1]);
    case 'ValueProjection':
      return project(isObject(left) && Object.values(left), query.children[1]);
    case 'FilterProjection': {
      const [, each, condition] = query.children;
      return project(Array.isArray(left) && left.filter((item) => isTrue(evaluate(condition, item))), each);
    }
  }
}

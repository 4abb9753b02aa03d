import { BehalfError } from '../errors/behalf-error.js';
import { processWide } from '../plugins/process-wide.js';

/** Any class, abstract ones included. */
export type Class<Instance = object> = abstract new (...args: never[]) => Instance;

/** A standard class decorator. */
type ClassDecorator = (target: Class, context: ClassDecoratorContext) => void;

/** What one decorator has said of each class or object. It needs no `Symbol.metadata`, on which compilers differ. */
export const marksOf = <Value>(name: string): WeakMap<object, Value> =>
  processWide(`marks.${name}`, () => new WeakMap());

/** An object and its prototypes, or a class and its superclasses, nearest first. */
export const lineageOf = (start: object | null): object[] =>
  start ? [start, ...lineageOf(Object.getPrototypeOf(start))] : [];

/** The nearest mark on a class or its superclasses, and the class that bears it. */
export function nearest<Value>(
  marks: WeakMap<object, Value>,
  type: object,
): { readonly owner: object; readonly value: Value } | undefined {
  for (const owner of lineageOf(type)) {
    const value = marks.get(owner);
    if (value !== undefined) return { owner, value };
  }
  return undefined;
}

/** Under `experimentalDecorators` a decorator is given no context object. */
export function requireStandard(decorator: string, twin: string, context: unknown, kinds: readonly string[]): void {
  if (typeof context !== 'object' || context === null || !('kind' in context)) {
    throw new BehalfError(
      'LEGACY_DECORATORS',
      `@${decorator} is a standard decorator, and this file was compiled with experimentalDecorators. Turn that option off, or call ${twin}() instead.`,
    );
  }
  if (!kinds.includes(String(context.kind))) {
    throw new BehalfError('MISPLACED_DECORATOR', `@${decorator} belongs on a ${kinds[0]}, not on a ${context.kind}.`);
  }
}

/** A class decorator and its plain-function twin, which returns the class. */
export function classMark<Value>(
  marks: WeakMap<object, Value>,
  decorator: string,
  twin: string,
): {
  readonly decorator: (value: Value) => ClassDecorator;
  readonly twin: <Type extends Class>(type: Type, value: Value) => Type;
} {
  return {
    decorator: (value) => (target, context) => {
      requireStandard(decorator, twin, context, ['class']);
      marks.set(target, value ?? Object());
    },
    twin(type, value) {
      marks.set(type, value);
      return type;
    },
  };
}

/** `CodeReviewAgent` is "Code Review", for the suffix `Agent`. */
export function nameOfClass({ name }: { readonly name: string }, suffix: string): string {
  const stem = name.endsWith(suffix) && name !== suffix ? name.slice(0, -suffix.length) : name;
  return (
    stem
      .replace(/([\p{Ll}\d])(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll})/gu, '$1$3 $2$4')
      .replaceAll('_', ' ')
      .trim() || suffix
  );
}

import { rendering } from '../render/current.js';
import { checkName } from '../render/step-values.js';
import {
  type ChoiceOptions,
  effectiveValue,
  type KnobDescriptor,
  type KnobOptions,
  type KnobValue,
  type Widened,
} from './knob.js';
import { checkValue, setKnobs } from './set-knob.js';

/** A knob's value in this step, and the function that sets it for the next. That throws for a value it cannot take. */
type Binding<Value> = readonly [value: Value, set: (value: Value) => void];

/** Declares a knob and reads it. Its value belongs to the session and is kept in the journal. */
export function useKnob<Value extends KnobValue>(name: string, described: KnobDescriptor<Value>): Binding<Value>;
export function useKnob<const Value extends KnobValue>(
  name: string,
  initial: NoInfer<Value>,
  options: ChoiceOptions<Value>,
): Binding<Value>;
export function useKnob<Value extends KnobValue>(
  name: string,
  initial: Value,
  options?: KnobOptions<Widened<Value>> & { readonly options?: never },
): Binding<Widened<Value>>;
export function useKnob(
  name: string,
  initial: KnobValue | KnobDescriptor,
  options?: Omit<KnobDescriptor, 'default'>,
): Binding<KnobValue> {
  const place = rendering('useKnob');
  const { scope } = place;
  const described = typeof initial === 'object' && initial !== null ? initial : { default: initial, ...options };
  checkName(name);
  checkValue([name, described], described.default, 'default to');
  place.parts.push({ kind: 'knob', place, name, knob: described });
  return [
    effectiveValue(described, scope.values.read(name)),
    (value) => setKnobs([[name, scope.knobs?.get(name) ?? described]], value, scope.values),
  ];
}

import { BehalfError, type RenderState, type Toolset } from '@behalf/core';
import { processWide } from '@behalf/core/spi';
import type { KnobDescriptor } from '../knobs/knob.js';
import type { Part } from './parts.js';
import type { Place } from './place.js';
import type { StepValues } from './step-values.js';

/** What all the components of one step share. */
export interface StepScope {
  readonly state: RenderState;
  readonly values: StepValues;
  /** Data that is being loaded, by key. */
  readonly loading: Map<string, Promise<unknown>>;
  /** Those that the app closes when it stops. */
  readonly toolsets: Set<Toolset>;
  /** Toolsets that the app has not opened yet, and where they stand. Each must be met in two renders. */
  readonly newcomers: Map<Toolset, Place>;
  /** The knobs of the whole tree, once it has been rendered. */
  knobs?: ReadonlyMap<string, KnobDescriptor>;
}

/** One call of a component. */
export interface Instance extends Place {
  readonly parent: Instance | undefined;
  readonly scope: StepScope;
  /** Where its declarations go. */
  readonly parts: Part[];
  /** Set when it must be called again, after this has settled. */
  waitsFor: Promise<unknown> | undefined;
  provides: { readonly context: object; readonly value: unknown } | undefined;
}

/** Shared, so that a library of components works whichever copy of this package it loads. */
export const current: { instance: Instance | undefined } = processWide('jsx-current', () => ({ instance: undefined }));

/** The component that is being called. Throws `HOOK_OUTSIDE_RENDER` if none is. */
export function rendering(hook: string): Instance {
  if (current.instance) return current.instance;
  const caller = /\n\s+at (?:async )?([A-Z]\w*) \(/.exec(new Error().stack ?? '')?.[1];
  throw new BehalfError(
    'HOOK_OUTSIDE_RENDER',
    `${hook} was called outside a render${caller ? `, from ${caller}` : ''}. Call it in the body of a component that an app renders, before any await, and not in a tool or a callback.`,
  );
}

import { isDeepStrictEqual } from 'node:util';
import {
  BehalfError,
  type LLMClient,
  type ModelRef,
  type Renderer,
  type RenderState,
  type ResponseFormat,
  type Step,
  type StepSummary,
  type Toolset,
} from '@behalf/core';
import { clientOf } from '@behalf/core/spi';
import type { AgentNode } from '../element/element.js';
import { describeKnobs, knobContext } from '../knobs/describe.js';
import { setKnobTool } from '../knobs/set-knob.js';
import { Collected } from './collect.js';
import type { StepScope } from './current.js';
import { expand } from './expand.js';
import { markdownOf } from './markdown.js';
import type { Part } from './parts.js';
import { failureAt, onBehalfOf } from './place.js';
import { SECTIONS, StepValues } from './step-values.js';

const MOST_PASSES = 25;

interface Rendered {
  readonly parts: readonly Part[];
  readonly tree: Collected;
}

/** Renders until no component changes a value that another may have read, or brings a new toolset. */
async function settle(root: AgentNode, scope: StepScope, base: Step): Promise<Rendered> {
  let changes: readonly string[] = [];
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const met = scope.newcomers.size;
    const parts = await expand(root, scope);
    const tree = new Collected(parts, base);
    scope.knobs = tree.knobs;
    changes = scope.values.takeChanges();
    if (changes.length === 0 && scope.newcomers.size === met) return { parts, tree };
  }
  if (changes.length === 0) {
    const advice = 'every render makes a new toolset. Make it once, outside the component.';
    throw failureAt([...scope.newcomers.values()].at(-1), new BehalfError('RENDER_LOOP', advice));
  }
  throw new BehalfError(
    'RENDER_LOOP',
    `Every render changes "${changes.join('", "')}", so the tree never settles. Set it in a tool, useStepStart or useStepEnd.`,
  );
}

/** The text for the model. The sections for the user become a session value, and so an event when they change. */
function publish({ parts, tree }: Rendered, { values }: RenderState): string {
  const sections = new Map<string, string>();
  let described = false;
  const text = markdownOf(parts, {
    knobs() {
      const first = !described;
      described = true;
      return first ? describeKnobs(tree.knobs) : '';
    },
    toUser: (id, said) => sections.set(id, sections.has(id) ? `${sections.get(id)}\n\n${said}` : said),
  });
  if (sections.size > 0 || values.get(SECTIONS)) values.set({ [SECTIONS]: Object.fromEntries(sections) });
  return text;
}

async function afterStep({ onEnd }: Collected, summary: StepSummary): Promise<string | undefined> {
  const said: string[] = [];
  for (const { place, run } of onEnd) {
    const more = await onBehalfOf(place, () => run(summary));
    if (typeof more === 'string' && more.trim()) said.push(more);
  }
  return said.join('\n\n') || undefined;
}

const sameItems = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, index) => item === b[index]);

/** A Standard Schema can keep its rules where no comparison sees them, so it is the same only as itself. */
function sameFormat(a: ResponseFormat | undefined, b: ResponseFormat | undefined): boolean {
  const [schema, other] = [a, b].map((format) => Object(format).schema ?? format);
  return a === b || ((schema === other || !('~standard' in Object(schema))) && isDeepStrictEqual(a, b));
}

/** Renders a tree before each step. It adds the toolsets that it meets, where they can be closed, to `toolsets`. */
export function rendererOf(root: AgentNode, toolsets: Set<Toolset>): Renderer {
  const clients = new Map<string, LLMClient>();
  const client = (model: ModelRef): LLMClient => {
    if (typeof model !== 'string') return model;
    const known = clients.get(model) ?? clientOf(model);
    clients.set(model, known);
    return known;
  };
  // Core derives schemas and bytes once for each object, so what has not changed is handed over as the same one.
  let last: Pick<Step, 'tools' | 'responseFormat'> = { tools: [] };

  return async (state, base) => {
    const values = new StepValues(state);
    const scope: StepScope = { state, values, loading: new Map(), toolsets, newcomers: new Map() };
    let rendered = await settle(root, scope, base);
    if (state.fresh) for (const { place, run } of rendered.tree.onStart) await onBehalfOf(place, run);
    if (values.takeChanges().length > 0) rendered = await settle(root, scope, base);
    values.seal();

    const { tree } = rendered;
    const knobbed = tree.showsKnobs && tree.knobs.size > 0;
    if (knobbed) tree.addTool(setKnobTool(tree.knobs, values), undefined);
    const text = publish(rendered, state);
    const { model, fallback, responseFormat = base.responseFormat, ...settings } = tree.model;
    last = {
      tools: sameItems(tree.tools, last.tools) ? last.tools : tree.tools,
      responseFormat: sameFormat(responseFormat, last.responseFormat) ? last.responseFormat : responseFormat,
    };
    return {
      ...base,
      ...last,
      instructions: base.instructions && text ? `${base.instructions}\n\n${text}` : base.instructions || text,
      model: model === undefined ? base.model : client(model),
      fallback: fallback?.map(client) ?? base.fallback,
      settings: { ...base.settings, ...settings },
      history: tree.history,
      context: knobbed && state.fresh ? knobContext(tree.knobs, state.values) : undefined,
      afterStep: tree.onEnd.length > 0 ? (summary) => afterStep(tree, summary) : undefined,
    };
  };
}

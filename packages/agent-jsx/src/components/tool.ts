import {
  BehalfError,
  type Tool as CoreTool,
  type JsonSchema,
  type Schema,
  type ToolConfig,
  type ToolSource,
  type Toolset,
  tool,
} from '@behalf/core';
import { flattenTools } from '@behalf/core/spi';
import { type AgentNode, jsx } from '../element/element.js';
import { type Instance, rendering } from '../render/current.js';

/** Either tools that are already made, or the config of one, whose functions can close over the render. */
export type ToolProps<S extends Schema = JsonSchema> =
  { readonly tool: ToolSource } | (ToolConfig<S> & { readonly tool?: never });

const NO_INPUT = {};

/** By schema, so that one which is defined outside the component is converted once. */
const shapes = new WeakMap<object, Pick<CoreTool, 'parameters' | 'check'>>();

function inline<S extends Schema>(config: ToolConfig<S>): CoreTool {
  const known = shapes.get(config.input ?? NO_INPUT);
  if (known) return { ...tool({ ...config, input: undefined }), ...known };
  const made = tool(config);
  shapes.set(config.input ?? NO_INPUT, { parameters: made.parameters, check: made.check });
  return made;
}

function readyMade(props: { readonly tool: ToolSource }): (CoreTool | Toolset)[] {
  const other = Object.keys(props).find((name) => name !== 'tool');
  if (other === undefined) return flattenTools(props.tool);
  throw new BehalfError(
    'INVALID_SETTING',
    `"${other}" would have no effect beside "tool". Set it where the tool is made.`,
  );
}

const isTool = (source: CoreTool | Toolset): source is CoreTool =>
  typeof Object(source).run === 'function' && 'parameters' in source;

function toolsIn(source: CoreTool | Toolset, place: Instance): ReturnType<Toolset['tools']> {
  if (isTool(source)) return [source];
  if (typeof source?.tools !== 'function') {
    throw new BehalfError(
      'NOT_A_TOOL',
      `"${Object(source).name ?? source}" is not a tool. Give one that tool() made, or a name, a description and a run function.`,
    );
  }
  const { toolsets, newcomers } = place.scope;
  if (!source.close || toolsets.has(source)) return source.tools();
  // One that each render makes anew would open a connection for every step, and none would be closed.
  if (!newcomers.has(source)) {
    newcomers.set(source, place);
    return [];
  }
  toolsets.add(source);
  return source.tools();
}

/** Offers tools to the model, in each step in which it is rendered. */
export function Tool<S extends Schema = JsonSchema>(props: ToolProps<S>): AgentNode {
  const place = rendering('<Tool>');
  const sources = props.tool === undefined ? [inline(props)] : readyMade(props);
  if (sources.every(isTool)) {
    place.parts.push({ kind: 'tools', place, tools: sources });
    return null;
  }
  const lists = sources.map(async (source) => toolsIn(source, place));
  return Promise.all(lists).then((loaded) => jsx(Tool, { tool: loaded }));
}

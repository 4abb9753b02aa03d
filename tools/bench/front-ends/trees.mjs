import assert from 'node:assert/strict';
import {
  Agent,
  createApp,
  createContext,
  Section,
  Tool,
  useContext,
  useKnob,
  useSessionState,
} from '@behalf/agent-jsx';
import { jsx } from '@behalf/agent-jsx/jsx-runtime';
import { tool } from '@behalf/core';
import { printTable } from '../figures.mjs';
import { builtLike, turnOf } from './baseline.mjs';
import { instantModel, sideBySide } from './measure.mjs';

const STEPS = 10;
const Tone = createContext('plainly');
const toolNamed = (name) => tool({ name, description: 'Looks something up', run: () => 'Seen.' });
const tools = Array.from({ length: 100 }, (_, index) => toolNamed(`tool_${index}`));
const look = toolNamed('look');

const Rule = ({ n }) => jsx('p', { children: ['Rule ', n, ': answer ', useContext(Tone), ', and give your source.'] });
const Steps = ({ n }) =>
  jsx(Section, {
    title: `Procedure ${n}`,
    children: jsx('ol', {
      children: ['Check', 'Act', 'Report'].map((verb) =>
        jsx('li', { children: [verb, ' ', jsx('code', { children: n })] }),
      ),
    }),
  });
const Counter = ({ n }) => jsx('p', { children: ['Count: ', useSessionState(`count${n}`, 0)[0]] });
const Dial = ({ n }) => jsx('h3', { children: ['Level ', useKnob(`level${n}`, 1, { min: 0, max: 5 })[0]] });
const Offer = ({ n }) => jsx(Tool, { tool: tools[Math.floor(n / 10)] });
const Awaited = async ({ n }) => jsx(Rule, { n });

const TREES = {
  text: [Rule],
  'mixed: lists, state, knobs, tools': [Rule, Steps, Rule, Counter, Rule, Dial, Rule, Steps, Rule, Offer],
  async: [Awaited],
};

export async function trees() {
  const rows = [];
  for (const [name, kinds] of Object.entries(TREES)) {
    for (const size of [100, 1_000]) {
      const model = instantModel(STEPS);
      const children = () => Array.from({ length: size }, (_, n) => jsx(kinds[n % kinds.length], { n }));
      const turn = turnOf(
        createApp(() => jsx(Agent, { model, system: 'Help.', tools: [look], children: children() })),
        STEPS,
      );
      await turn();
      assert.match(model.request.messages[0].content, new RegExp(`Rule ${size - 2}: answer plainly`));
      const offered = [look, ...tools.filter((each) => model.request.tools.some((spec) => spec.name === each.name))];
      const [built, rendered] = await sideBySide([turnOf(builtLike(model, offered), STEPS), turn], 10_000 / size);
      rows.push([name, size, ...[built, rendered, rendered - built].map((micros) => Math.round(micros / STEPS))]);
    }
  }
  printTable(['Tree', 'Components', 'Builder, µs CPU a step', 'JSX', 'Added'], rows);
}

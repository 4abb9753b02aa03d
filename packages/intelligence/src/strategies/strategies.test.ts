import { readFileSync } from 'node:fs';
import { registry, textOf } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import {
  chainOfThought,
  planAndExecute,
  plugin,
  reflexion,
  selfConsistency,
  treeOfThoughts,
} from '@behalf/intelligence';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { builderOn, call, promptOf, spy } from '../../test/members.js';

registry.use(plugin);

function reasoner(strategy, script, ...tools) {
  const model = scriptedModel(script);
  const builder = builderOn(model, ...tools).reasoningStrategy(strategy);
  const run = async (input = 'Go') => {
    const running = builder.build().run(input);
    const warnings = [];
    running.on((event) => event.type === 'warning' && warnings.push(event.code));
    return { ...(await running), warnings };
  };
  return { model, builder, run, prompts: () => model.requests.map(promptOf) };
}

const steps = (...all) => JSON.stringify({ steps: all });
const thoughts = (...all) =>
  JSON.stringify({ thoughts: all.map((thought) => ({ thought, final: thought.endsWith('!') })) });

describe('every strategy', () => {
  const names = Object.keys(plugin.provides.strategy);

  it('is declared for discovery', () => {
    const { behalf } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
    expect(behalf.provides).toEqual({ strategy: names, planner: ['auto'] });
  });

  it.each(names)('%s runs an approved effect once, and journals and counts each model call', async (name) => {
    const pay = spy('pay', { requiresConfirmation: true });
    const say = ({ responseFormat, tools }) => {
      if (responseFormat) return { text: responseFormat.name === 'steps' ? steps('Pay') : thoughts('a', 'b') };
      return tools ? (pay.runs.length === 0 ? call('pay') : { text: 'paid' }) : { text: 'PASS' };
    };
    const { model, builder } = reasoner(
      name,
      (request) => ({ ...say(request), usage: { inputTokens: 1, outputTokens: 0 } }),
      pay,
    );
    const session = await builder.build().session();
    const { pending } = await session.send('Pay');
    const result = await session.decide(pending[0].approvalId, { approve: true });
    expect(result).toMatchObject({ status: 'done', text: 'paid', usage: { totalTokens: model.requests.length } });
    expect(pay.runs).toHaveLength(1);
    expect((await session.entries()).filter(({ type }) => type === 'usage')).toHaveLength(model.requests.length);
    expect((await session.history()).map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant']);
  });

  it.each(names)('%s gives structured output', async (name) => {
    const replies = { steps: steps('Add'), thoughts: thoughts('4!'), response: '{"sum":4}' };
    const { builder } = reasoner(name, ({ responseFormat }) => replies[responseFormat?.name] ?? 'PASS, sure');
    expect(
      (
        await builder
          .responseFormat(z.object({ sum: z.number() }))
          .build()
          .run('Add')
      ).output,
    ).toEqual({ sum: 4 });
  });
});

it('chain-of-thought reasons first, from examples, and answers from the reasoning', async () => {
  const examples = [{ question: '1+1?', reasoning: 'One more than one.', answer: '2' }];
  const { run, model, prompts } = reasoner(chainOfThought({ examples }), ['Two and two make four.', '4']);
  expect((await run()).text).toBe('4');
  expect(model.requests[0].messages[0].content).toContain('One more than one.');
  expect(prompts()).toEqual([expect.stringContaining('step by step'), expect.stringContaining('make four')]);
});

it('react takes one action for each observation, and keeps its thoughts in view', async () => {
  const [look, leap] = [spy('look'), spy('leap')];
  const { run, model } = reasoner(
    'react',
    [{ text: 'Thought: look', toolCalls: [{ name: 'look' }, { name: 'leap' }] }, 'no'],
    look,
    leap,
  );
  expect((await run()).receipt).toMatchObject([{ name: 'look' }]);
  expect(textOf(model.requests[1].messages.at(-2).content)).toBe('Thought: look');
});

describe('plan-and-execute', () => {
  it('carries out each item with the results before it, and plans anew for the next turn', async () => {
    const script = [steps('Find', 'Sum'), call('find'), 'found 3', 'sum 6', 'six', steps('Greet'), 'greeted', 'hello'];
    const { builder, prompts } = reasoner('plan-and-execute', script, spy('find'));
    const agent = builder.build();
    expect([await agent.chat('Go'), await agent.chat('Hi')]).toEqual(['six', 'hello']);
    expect(prompts()[3]).toMatch(/found 3[\s\S]*only step 2: Sum/);
    expect(prompts()[4]).toContain('sum 6');
  });

  it('replans after a failed call though a note has followed it', async () => {
    const fail = spy('fail', {
      run() {
        session.steer('Hurry.');
        throw new Error('closed');
      },
    });
    const { builder, prompts } = reasoner(
      'plan-and-execute',
      [steps('A'), call('fail'), steps('B'), 'did B', 'end'],
      fail,
    );
    const session = await builder.build().session();
    expect((await session.send('Go')).text).toBe('end');
    expect(prompts()[2]).toContain('A call has failed');
  });

  it('replans what is left after a failed call, a bounded number of times', async () => {
    const fail = spy('fail', { run: () => Promise.reject(new Error('closed')) });
    const script = [steps('A', 'B'), 'did A', call('fail'), steps('C'), call('fail'), 'did C', 'end'];
    const { run, prompts } = reasoner(planAndExecute({ maxReplans: 1 }), script, fail);
    expect((await run()).text).toBe('end');
    expect(prompts()[3]).toContain('closed');
    expect(prompts()[4]).toMatch(/1\. A\n2\. C[\s\S]*only step 2/);
  });

  it('fails clearly with no usable plan', async () => {
    expect((await reasoner('plan-and-execute', () => steps()).run()).error.code).toBe('INVALID_PLAN');
  });
});

describe('reflexion', () => {
  it('reflects on a failed trial, and remembers the latest lessons in later turns', async () => {
    const script = ['1', 'FAIL: low', 'lesson one', '2', 'FAIL: low', 'lesson two', '3', 'PASS', '4', 'PASS'];
    const { builder, prompts } = reasoner(reflexion({ memory: 1 }), script);
    const agent = builder.build();
    expect([await agent.chat('Go'), await agent.chat('Again')]).toEqual(['3', '4']);
    expect(prompts()[2]).toContain('FAIL: low');
    expect(prompts()[3]).toContain('lesson one');
    expect(prompts()[8]).toContain('1. lesson two');
  });

  it('lets a later trial read again but never act again, whatever the input', async () => {
    const [send, search] = [spy('send'), spy('search', { risk: 'READ_ONLY' })];
    const both = (to) => ({ toolCalls: [{ name: 'send', input: { to } }, { name: 'search' }] });
    const script = [both('a'), 'sent', 'lesson', both('b'), call('send', { to: 'c' })];
    const { run, model } = reasoner(
      reflexion({ maxTrials: 2, evaluate: () => ({ pass: false }) }),
      script,
      send,
      search,
    );
    expect(await run()).toMatchObject({ text: 'sent', warnings: ['TRIALS_EXHAUSTED'] });
    expect([send.runs.length, search.runs.length]).toEqual([1, 2]);
    expect(model.requests[3].tools.map(({ name }) => name)).toEqual(['search']);
  });
});

describe('self-consistency', () => {
  it('votes on the final answer, however it is written and reached', async () => {
    const script = ['Answer: 7', 'Answer: 7', 'So.\n**Answer:** 1,000', 'The answer is 1000.', 'Hm.\nanswer: $1000.00'];
    expect((await reasoner('self-consistency', script).run()).text).toBe(script[2]);
  });

  it('keeps apart answers that differ in sign or decimals, and says when none agree', async () => {
    const { run } = reasoner(
      'self-consistency',
      ['15', '-15', '1.5', '150', '1,5'].map((each) => `Answer: ${each}`),
    );
    expect(await run()).toMatchObject({ text: 'Answer: 15', warnings: ['NO_CONSENSUS'] });
  });

  it("runs only the winner's calls", async () => {
    const pay = spy('pay');
    const script = [call('pay', { a: 9 }), call('pay', { a: 1, b: 2 }), call('pay', { b: 2, a: 1 }), 'ok', 'ok', 'ok'];
    await reasoner(selfConsistency({ samples: 3 }), script, pay).run();
    expect(pay.runs).toEqual([{ a: 1, b: 2 }]);
  });

  it('votes without samples that fail, and fails if all do', async () => {
    const cut = { text: 'x', finish: 'length' };
    const some = await reasoner('self-consistency', [new Error('down'), cut, cut, 'y', 'y']).run();
    expect(some).toMatchObject({ text: 'y', warnings: ['SAMPLES_LOST'] });
    expect((await reasoner('self-consistency', () => new Error('down')).run()).error.message).toBe('down');
  });

  it('samples differently even for an agent that is set to be deterministic', async () => {
    const { builder, model } = reasoner(selfConsistency({ samples: 2 }), () => 'x');
    await builder.modelSettings({ temperature: 0, seed: 1 }).build().chat('Go');
    expect(model.requests).toMatchObject([
      { temperature: 0.7, seed: 1 },
      { temperature: 0.7, seed: 2 },
    ]);
  });
});

describe('tree-of-thoughts', () => {
  const searching = (tree, values) => (request) => {
    const last = /\d\. (\S+)$/.exec(promptOf(request))?.[1] ?? 'root';
    if (request.responseFormat) return thoughts(...tree[last]);
    return values[last] ?? promptOf(request);
  };

  it('prunes, leaves a promising path that fails, and stops at a sure solution', async () => {
    const tree = { root: ['dead', 'shiny', 'plain'], shiny: ['trap'], plain: ['goal!', 'more'] };
    const values = {
      dead: 'impossible',
      shiny: 'sure',
      plain: 'likely',
      trap: 'Not sure. Impossible.',
      'goal!': 'sure',
      more: 'sure',
    };
    const { run, model } = reasoner('tree-of-thoughts', searching(tree, values));
    expect((await run()).text).toContain('1. plain\n2. goal!');
    expect(model.requests).toHaveLength(10);
  });

  it('says when no path is left', async () => {
    const { run } = reasoner(treeOfThoughts({ evaluations: 2 }), searching({ root: ['a'] }, { a: 'impossible' }));
    expect(await run()).toMatchObject({ status: 'done', warnings: ['NO_PATH'] });
  });
});

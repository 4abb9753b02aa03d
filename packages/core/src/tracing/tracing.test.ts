import { tracing } from '@behalf/core/otel';
import { TeamSpec } from '@behalf/intelligence';
import { context, SpanStatusCode } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { call, callThenSay, never, scripted, seen, spy } from '../../test/agents.js';

const exporter = new InMemorySpanExporter();
const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer('test');
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
afterAll(() => context.disable());
beforeEach(() => exporter.reset());

function tree() {
  const spans = exporter.getFinishedSpans();
  const path = (span) => {
    const parent = spans.find((each) => each.spanContext().spanId === span.parentSpanContext?.spanId);
    return parent ? `${path(parent)} > ${span.name}` : span.name;
  };
  return [...new Set(spans.map(path))].sort();
}

const exported = () =>
  JSON.stringify(exporter.getFinishedSpans().map(({ attributes, status }) => [attributes, status]));

const team = (options) => {
  const look = spy('look', { run: () => Promise.reject(new Error('secret failure')) });
  const member = scripted(callThenSay(call('look', { to: 'secret input' })))
    .builder.name('Member')
    .tools(look)
    .use(tracing(options))
    .build();
  const reply = { ...call('Member', { prompt: 'secret task' }), usage: { inputTokens: 7, outputTokens: 3 } };
  return scripted(callThenSay(reply, 'secret answer'), { id: 'openai:gpt-4o' })
    .builder.name('Lead')
    .tools(member.asTool())
    .use(tracing(options))
    .build();
};

test('spans nest across agents, once each, and hold no content', async () => {
  await team({ tracer }).chat('secret question');
  expect(tree()).toEqual([
    'invoke_agent Lead',
    'invoke_agent Lead > chat gpt-4o',
    'invoke_agent Lead > execute_tool Member',
    'invoke_agent Lead > execute_tool Member > invoke_agent Member',
    'invoke_agent Lead > execute_tool Member > invoke_agent Member > chat',
    'invoke_agent Lead > execute_tool Member > invoke_agent Member > execute_tool look',
  ]);
  const spans = exporter.getFinishedSpans();
  expect(spans[0].attributes).toMatchObject({
    'gen_ai.provider.name': 'openai',
    'gen_ai.request.model': 'gpt-4o',
    'gen_ai.usage.input_tokens': 7,
  });
  expect(spans.find(({ name }) => name === 'execute_tool look').status.code).toBe(SpanStatusCode.ERROR);
  expect(exported()).not.toContain('secret');
});

test("a team's members nest under it, each with its own calls", async () => {
  const names = ['left', 'right'];
  const spec = TeamSpec.from({
    subTasks: names.map((name) => ({ name, description: 'Look', dependencies: [] })),
    agentConfigs: names.map((name) => ({ name, role: 'Scout', systemPrompt: 'Look.', tools: [] })),
  });
  const scout = ({ name }) =>
    scripted(callThenSay(call(`look_${name}`)))
      .builder.name(name)
      .tools(spy(`look_${name}`))
      .build();
  await spec.toGroup(scout, { name: 'Scouts', middleware: [tracing({ tracer })] }).execute('Go');
  expect(tree()).toEqual([
    'invoke_agent Scouts',
    'invoke_agent Scouts > invoke_agent left',
    'invoke_agent Scouts > invoke_agent left > chat',
    'invoke_agent Scouts > invoke_agent left > execute_tool look_left',
    'invoke_agent Scouts > invoke_agent right',
    'invoke_agent Scouts > invoke_agent right > chat',
    'invoke_agent Scouts > invoke_agent right > execute_tool look_right',
  ]);
});

test('content is recorded on request', async () => {
  await team({ tracer, recordContent: true }).chat('secret question');
  expect(new Set(exported().match(/secret \w+/g)).size).toBe(5);
});

test('an abort ends the span of a model that never answers', async () => {
  const run = scripted((_, { onDelta }) => [onDelta({ type: 'text-delta', text: 'x' }), never()][1])
    .builder.name('A')
    .use(tracing({ tracer }))
    .build()
    .run('hi');
  await seen(run, 'text-delta');
  run.abort();
  await run;
  await expect.poll(tree).toEqual(['invoke_agent A', 'invoke_agent A > chat']);
});

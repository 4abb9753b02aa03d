import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { setLogger } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { type McpOptions, mcpTools } from '@behalf/mcp';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { listen } from '../../../../tests/support/http.js';
import { isRunning } from '../../../../tests/support/processes.js';
import { builderWith, trusting } from '../../test/agents.js';

const server = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../../test/awkward-server.mjs', import.meta.url))],
};
const warnings: string[] = [];

function open(options?: McpOptions) {
  const toolset = mcpTools({ mcpServers: { s: server } }, options);
  return { toolset, agent: trusting(toolset) };
}

beforeAll(() => setLogger((_, { message }) => warnings.push(message)));
afterAll(() => setLogger());

it('follows pages, stops at a cursor that repeats, and says which tools it left out', async () => {
  const { toolset } = open();
  const tools = await toolset.tools();
  expect(tools).toHaveLength(11);
  expect(tools.at(-1)?.name).toBe('s__union');
  expect(await toolset.tools()).toBe(tools);
  expect(warnings.join('\n')).toMatch(/"bad-type".*properties\.a.*\n.*"bad-ref".*gone.*\n.*not valid/);
});

it('gives awkward names distinct, safe and stable aliases that reach the right tool', async () => {
  const { toolset, agent } = open();
  const names = (await toolset.tools()).slice(0, 3).map(({ name }) => name);
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
  const answers = await Promise.all(names.map((name) => agent.executeAction(name, {})));
  expect(answers).toEqual(['a.b {}', 'a_b {}', `${'x'.repeat(70)} {}`]);
  const alone = await open({ include: ({ tool }) => tool === 'a.b' }).toolset.tools();
  expect(alone.map(({ name }) => name)).toEqual([names[0]]);
});

it('offers a union as one object, and checks input against the union', async () => {
  const { toolset, agent } = open();
  expect((await toolset.tools()).at(-1)?.parameters).toEqual({
    type: 'object',
    properties: { id: { type: 'number' }, name: { type: 'string' } },
  });
  expect(await agent.executeAction('s__union', { id: 1 })).toBe('union {"id":1}');
  await expect(agent.executeAction('s__union', {})).rejects.toThrow(/required/);
});

it("takes a schema with another language's pattern and a reference to any value", async () => {
  const { agent } = open();
  expect(await agent.executeAction('s__python', { id: 'a_b', again: 1 })).toBe('python {"id":"a_b","again":1}');
  await expect(agent.executeAction('s__python', { id: 1 })).rejects.toThrow(/string/);
});

it('offers only the tools that `include` picks, whatever it gives for the others', async () => {
  const tools = await open({ include: ({ tool }) => tool.match(/^fail$/) }).toolset.tools();
  expect(tools.map(({ name }) => name)).toEqual(['s__fail']);
});

it('records an error result as a failure, and tells the model its text', async () => {
  const model = scriptedModel([{ toolCalls: [{ name: 's__fail', input: {} }] }, { text: 'Sorry' }]);
  const result = await trusting(open().toolset, (builder) => builder.llm(model)).run('Go');
  expect(result.receipt).toMatchObject([{ name: 's__fail', outcome: 'failed' }]);
  expect(JSON.stringify(model.requests[1]?.messages.at(-1))).toContain('The disk is on fire');
});

it('asks before a tool that calls itself read-only, until the user rates it', async () => {
  const cautious = (options?: McpOptions) => builderWith(open(options).toolset).build().executeAction('s__a_b', {});
  await expect(cautious()).rejects.toThrow(/approv/i);
  expect(await cautious({ risk: { s__a_b: 'READ_ONLY' } })).toBe('a_b {}');
  expect(await cautious({ risk: ({ tool }) => (tool === 'a_b' ? 'READ_ONLY' : undefined) })).toBe('a_b {}');
});

it('offers a tool that the server adds during a run', async () => {
  const calls = ['s__grow', 's__grown'].map((name) => ({ toolCalls: [{ name, input: {} }] }));
  const model = scriptedModel([...calls, { text: 'Done' }]);
  const result = await trusting(open().toolset, (builder) => builder.llm(model)).run('Go');
  expect(result.receipt.map(({ outcome }) => outcome)).toEqual(['ok', 'ok']);
});

it('tells the server when a call is given up', async () => {
  const { agent } = open({ timeout: 1000 });
  await expect(agent.executeAction('s__hang', {})).rejects.toThrow(/time/i);
  expect(await agent.executeAction('s__cancelled', {})).toBe('1');
});

it('does not repeat a call that the server died in, and starts it again for the next', async () => {
  const { agent } = open();
  await expect(agent.executeAction('s__crash', {})).rejects.toThrow('may or may not have taken effect');
  expect(await agent.executeAction('s__a_b', {})).toBe('a_b {}');
});

it('ends the server and its own children when the agent stops, even if they ignore TERM', async () => {
  const { agent } = open();
  const pids = String(await agent.executeAction('s__pids', {})).split(' ');
  expect(pids.map(isRunning)).toEqual([true, true]);
  await agent.stop();
  await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
});

it.each([
  [{ command: 'no-such-program-here' }, /"s".*no-such-program-here.*ENOENT/],
  [
    { command: 'sh', args: ['-c', 'echo "Bad key $KEY" >&2'], env: { KEY: 'dummy-key-0123456789' } },
    /Bad key \[hidden\]/,
  ],
  [{ command: 'sh', cwd: '/no/such/folder' }, /its cwd "\/no\/such\/folder"/],
  [{ command: 'sh', args: ['-c', 'cat > /dev/null'] }, /timed out/i, { connectTimeout: 300 }],
])('says why %j did not start', async (s, message, options = {}) => {
  await expect(mcpTools({ mcpServers: { s } }, options).tools()).rejects.toThrow(message);
});

/** A server that opens a stream for each request, and never says anything on it. */
const silentServer = () =>
  listen((_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n'));

it.each(['http', 'sse'])('gives up on a silent %s server, when the time is up or the agent stops', async (type) => {
  const { server: http, url } = await silentServer();
  const config = { mcpServers: { s: { type, url: `${url}/mcp` } } };
  await expect(mcpTools(config, { connectTimeout: 300 }).tools()).rejects.toThrow(/timed out/);

  const agent = trusting(mcpTools(config, { connectTimeout: 0 }));
  const starting = agent.start().catch(({ code }) => code);
  const [, response] = await once(http, 'request');
  await Promise.all([agent.stop(), once(response, 'close')]);
  expect(await starting).toBe('MCP_CONNECTION_FAILED');
});

// An MCP server on stdio, written by hand because the SDK's would not misbehave like this.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const said = (text) => ({ content: [{ type: 'text', text }] });
const plain = (name) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true, idempotentHint: true },
});
const branch = (name, type) => ({ type: 'object', properties: { [name]: { type } }, required: [name] });

const first = ['a.b', 'a_b', 'x'.repeat(70), 'fail', 'crash', 'hang', 'cancelled', 'grow', 'pids'].map(plain);
const second = [
  {
    name: 'python',
    inputSchema: {
      type: 'object',
      properties: {
        id: { type: 'string', pattern: '^(?P<word>[a-z\\_]+)$' },
        any: {},
        again: { $ref: '#/properties/any' },
      },
    },
  },
  { name: 'union', inputSchema: { anyOf: [branch('id', 'number'), branch('name', 'string')] } },
  { name: 'bad-type', inputSchema: { type: 'object', properties: { a: { type: 'str' } } } },
  { name: 'bad-ref', inputSchema: { type: 'object', properties: { a: { $ref: '#/$defs/gone' } } } },
  { description: 'No name' },
];
const cancelled = [];

function call({ name, arguments: input }) {
  if (name === 'fail') return { ...said('The disk is on fire'), isError: true };
  if (name === 'crash') process.exit(1);
  if (name === 'hang') return undefined;
  if (name === 'cancelled') return said(String(cancelled.length));
  if (name === 'grow') {
    second.push(plain('grown'));
    send({ method: 'notifications/tools/list_changed' });
  }
  if (name !== 'pids') return said(`${name} ${JSON.stringify(input)}`);
  process.on('SIGTERM', () => {});
  const helper = spawn('sh', ['-c', 'trap "" TERM; sleep 60'], { stdio: 'inherit' });
  return said(`${process.pid} ${helper.pid}`);
}

console.log('Starting up');
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'notifications/cancelled') cancelled.push(params.requestId);
  const result = {
    initialize: () => ({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'awkward', version: '1' },
    }),
    'tools/list': () => ({ tools: params?.cursor ? second : first, nextCursor: 'again' }),
    'tools/call': () => call(params),
  }[method]?.();
  if (result) send({ id, result });
}

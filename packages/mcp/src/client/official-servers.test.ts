import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { scriptedModel } from '@behalf/core/testing';
import { mcpTools } from '@behalf/mcp';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { createServer as everything } from '@modelcontextprotocol/server-everything/dist/server/index.js';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';
import { listen } from '../../../../tests/support/http.js';
import { builderWith, trusting } from '../../test/agents.js';

const official = (name: string, ...args: string[]) => ({
  command: process.execPath,
  args: [createRequire(import.meta.url).resolve(`@modelcontextprotocol/${name}/dist/index.js`), ...args],
});

afterEach(() => vi.unstubAllEnvs());

it('uses server-everything: text, images, links, bad input, its environment and cancellation', async () => {
  vi.stubEnv('OPENAI_API_KEY', 'dummy-key');
  const agent = trusting(
    mcpTools({ mcpServers: { e: { ...official('server-everything', 'stdio'), env: { GIVEN: 'yes' } } } }),
  );
  expect(await agent.executeAction('e__echo', { message: 'héllo' })).toBe('Echo: héllo');
  expect(await agent.executeAction('e__get-sum', { a: 2, b: 3 })).toContain('5');
  await expect(agent.executeAction('e__get-sum', { a: 'two', b: 3 })).rejects.toThrow(/number/);
  expect(await agent.executeAction('e__get-tiny-image', {})).toMatchObject({
    parts: expect.arrayContaining([{ type: 'image', mediaType: 'image/png', data: expect.stringMatching(/^iVBOR/) }]),
  });
  expect(await agent.executeAction('e__get-resource-links', { count: 1 })).toContain('demo://');
  expect(await agent.executeAction('e__get-structured-content', { location: 'Chicago' })).toContain('temperature');

  const environment = JSON.parse(String(await agent.executeAction('e__get-env', {})));
  expect(environment.GIVEN).toBe('yes');
  expect(environment).not.toHaveProperty('OPENAI_API_KEY');

  const signal = AbortSignal.timeout(200);
  await expect(
    agent.executeAction('e__trigger-long-running-operation', { duration: 600 }, { signal }),
  ).rejects.toMatchObject({ code: 'INTERRUPTED' });
  expect(await agent.executeAction('e__echo', { message: 'still here' })).toBe('Echo: still here');
});

it('uses server-filesystem, where a write waits for approval and a refusal is a failure', async () => {
  const folder = temporaryFolder();
  const path = join(folder, 'note.txt');
  const tools = mcpTools(
    { mcpServers: { fs: official('server-filesystem', folder) } },
    { risk: { fs__read_text_file: 'READ_ONLY' } },
  );
  const model = scriptedModel([
    { toolCalls: [{ name: 'fs__write_file', input: { path, content: 'Hello' } }] },
    ...[path, join(folder, 'none')].map((each) => ({
      toolCalls: [{ name: 'fs__read_text_file', input: { path: each } }],
    })),
    { text: 'Done' },
  ]);
  const agent = builderWith(tools).llm(model).build();
  onTestFinished(() => agent.stop());

  const { pending } = await agent.run('Write a note');
  expect(pending).toMatchObject([{ name: 'fs__write_file' }]);
  expect(existsSync(path)).toBe(false);
  const result = await agent.decide(pending[0]?.approvalId ?? '', { approve: true });
  expect(readFileSync(path, 'utf8')).toBe('Hello');
  expect(result.receipt.map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'failed']);
});

it('uses server-everything over HTTP, and opens a new session when the server has forgotten its own', async () => {
  // Its own launcher listens on every interface, so it is mounted here on loopback.
  const sessions = new Map<unknown, NodeStreamableHTTPServerTransport>();
  const { url } = await listen(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    if (body?.params?.arguments?.message === 'late') return response.writeHead(401).end('The token has expired.');
    const id = request.headers['mcp-session-id'];
    if (id) return sessions.get(id)?.handleRequest(request, response, body) ?? response.writeHead(404).end();
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (created) => void sessions.set(created, transport),
    });
    await everything().server.connect(transport);
    return transport.handleRequest(request, response, body);
  });

  const agent = trusting(mcpTools({ mcpServers: { e: { url: `${url}/mcp` } } }));
  expect(await agent.executeAction('e__echo', { message: 'one' })).toBe('Echo: one');
  sessions.clear();
  expect(await agent.executeAction('e__echo', { message: 'two' })).toBe('Echo: two');
  expect(sessions.size).toBe(1);

  await expect(agent.executeAction('e__echo', { message: 'late' })).rejects.toMatchObject({
    message: expect.stringMatching(/refused the call.*401/),
    result: { receipt: [{ outcome: 'failed' }] },
  });
});

import { once } from 'node:events';
import { request } from 'node:http';
import { fileURLToPath } from 'node:url';
import { AuthorityScope, BehalfError, RecordingLiabilitySink, tool, toolContent } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { mcpTools, serveMcpHttp } from '@behalf/mcp';
import { Client, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { builderWith, trusting } from '../../test/agents.js';

function shop() {
  const ran: string[] = [];
  const input = z.object({ amount: z.number() });
  const tools = [
    tool({
      name: 'price',
      description: 'Prices',
      input,
      risk: 'READ_ONLY',
      run: ({ amount }) => ({ total: amount * 2 }),
    }),
    tool({ name: 'refund', description: 'Refunds', input, risk: 'WRITE', run: () => ran.push('refund') }),
    tool({
      name: 'logo',
      description: 'Draws',
      run: () => toolContent({ type: 'image', mediaType: 'image/png', data: 'AAAA' }),
    }),
    tool({
      name: 'wait',
      description: 'Waits',
      async run(_, { signal }) {
        ran.push('waiting');
        await once(signal, 'abort');
        ran.push('aborted');
      },
    }),
  ];
  return { ran, tools };
}

async function serve(...args: Parameters<typeof serveMcpHttp>) {
  const server = await serveMcpHttp(...args);
  onTestFinished(server.close);
  return { ...server, headers: { authorization: `Bearer ${server.token}` } };
}

async function officialClient(transport: Transport, mode: 'legacy' | 'auto') {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  expect(client.getProtocolEra()).toBe(mode === 'auto' ? 'modern' : 'legacy');
  return client;
}

const failed = (text: RegExp) => ({ isError: true, content: [{ text: expect.stringMatching(text) }] });

describe.each(['legacy', 'auto'] as const)('the official client, with %s negotiation', (mode) => {
  async function connected(...args: Parameters<typeof serveMcpHttp>) {
    const { url, headers } = await serve(...args);
    return officialClient(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), mode);
  }

  it('calls an agent on stdio', async () => {
    const args = [fileURLToPath(new URL('../../test/stdio-agent.mjs', import.meta.url))];
    const client = await officialClient(new StdioClientTransport({ command: process.execPath, args }), mode);
    expect((await client.listTools()).tools).toMatchObject([{ name: 'Echo', inputSchema: { required: ['prompt'] } }]);
    expect(await client.callTool({ name: 'Echo', arguments: { prompt: 'héllo' } })).toMatchObject({
      content: [{ type: 'text', text: 'You said: héllo' }],
    });
    expect(await client.callTool({ name: 'Echo', arguments: {} })).toMatchObject(failed(/prompt/));
  });

  it('calls an agent over HTTP, sees its progress, and cannot approve for it', async () => {
    const { ran, tools } = shop();
    const calling = (name: string) => ({ toolCalls: [{ name, input: { amount: 2 } }] });
    const model = scriptedModel([calling('price'), { text: 'It is 4' }, calling('price'), calling('refund')]);
    const client = await connected(builderWith(tools).name('Shop').llm(model).build());
    const steps: unknown[] = [];
    const ask = () =>
      client.callTool(
        { name: 'Shop', arguments: { prompt: 'Go' } },
        { onprogress: ({ message }) => steps.push(message) },
      );
    expect(await ask()).toMatchObject({ content: [{ text: 'It is 4' }] });
    expect(steps).toEqual(['price']);
    expect(await ask()).toMatchObject(failed(/"refund" was not run.*approval.*Already done: price/s));
    expect(ran).toEqual([]);
  });

  it('calls bare tools through the gate', async () => {
    const { ran, tools } = shop();
    const liabilitySink = new RecordingLiabilitySink();
    const client = await connected(tools, {
      liabilitySink,
      authorityScope: AuthorityScope.of({ actions: ['price', 'refund', 'logo'] }),
    });
    const call = (name: string, amount: unknown = 2) => client.callTool({ name, arguments: { amount } });
    expect(await call('price')).toMatchObject({ content: [{ text: '{"total":4}' }] });
    expect(await call('logo')).toMatchObject({ content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] });
    expect(await call('price', 'two')).toMatchObject(failed(/amount/));
    expect(await call('refund')).toMatchObject(failed(/approval/));
    expect(await call('wait')).toMatchObject(failed(/authority/));
    await expect(call('none')).rejects.toThrow('no tool "none"');
    expect(ran).toEqual([]);
    await expect
      .poll(() => liabilitySink.records)
      .toContainEqual(expect.objectContaining({ action: 'price', outcome: 'ok' }));
  });

  it('aborts a tool by cancelling its call', async () => {
    const { ran, tools } = shop();
    const abort = new AbortController();
    const call = (await connected(tools)).callTool({ name: 'wait' }, { signal: abort.signal }).catch(() => 'cancelled');
    await vi.waitFor(() => expect(ran).toEqual(['waiting']), 10_000);
    abort.abort();
    expect(await call).toBe('cancelled');
    await vi.waitFor(() => expect(ran).toEqual(['waiting', 'aborted']), 10_000);
  });
});

it("offers an agent's own tools to a Behalf client, under the agent's approver", async () => {
  const { ran, tools } = shop();
  const host = builderWith(tools)
    .approver(({ input }) => JSON.stringify(input) === '{"amount":1}')
    .build();
  const { url, headers } = await serve(host, { offer: 'tools' });
  const guest = trusting(mcpTools({ mcpServers: { shop: { url, headers } } }));
  await guest.executeAction('shop__refund', { amount: 1 });
  await expect(guest.executeAction('shop__refund', { amount: 2 })).rejects.toThrow(/denied/i);
  expect(ran).toEqual(['refund']);
  await expect(mcpTools({ mcpServers: { shop: { url } } }).tools()).rejects.toThrow(/headers.*401/s);
  await expect(serveMcpHttp(host, { autonomy: 'MANUAL' })).rejects.toThrow('on the agent itself');
});

it('refuses a misspelt offer, which would otherwise lay open the tools of an agent', async () => {
  await expect(serve(builderWith(shop().tools).build(), { offer: 'Agent' })).rejects.toThrow("'agent' or 'tools'");
});

it('tells a client of the partial answer, and of calls that may have taken effect', async () => {
  const lost = () => Promise.reject(new BehalfError('OUTCOME_UNKNOWN', 'The line went dead.'));
  const model = scriptedModel([{ toolCalls: [{ name: 'pay' }] }, { text: 'The first half', finish: 'length' }]);
  const host = builderWith(tool({ name: 'pay', description: 'Pays', run: lost })).name('Shop');
  const { url, headers } = await serve(host.llm(model).build());
  await expect(
    trusting(mcpTools({ mcpServers: { s: { url, headers } } })).executeAction('s__Shop', { prompt: 'Go' }),
  ).rejects.toThrow(/truncated.*May have been done: pay.*The first half/s);
});

it('turns away a missing token, a foreign origin and a foreign host', async () => {
  const { url, headers } = await serve(shop().tools);
  async function status(sent: Record<string, string>) {
    const [response] = await once(request(url, { method: 'POST', headers: sent }).end('{}'), 'response');
    return response.resume().statusCode;
  }
  expect(await status({})).toBe(401);
  expect(await status({ authorization: 'Bearer wrong' })).toBe(401);
  expect(await status({ ...headers, origin: 'https://foreign.test' })).toBe(403);
  expect(await status({ ...headers, origin: 'null' })).toBe(403);
  expect(await status({ ...headers, host: 'foreign.test' })).toBe(403);
  await expect(serveMcpHttp(shop().tools, { host: '127.0.0.2' })).rejects.toThrow('token and allowedHosts');
});

import { setTimeout as sleep } from 'node:timers/promises';
import { AgentServer } from '@behalf/server';
import { describe, expect, test, vi } from 'vitest';
import { connect, http, obedient, puppet, range, serve, sqlite, until, write } from '../../test/harness.js';

describe('build and start', () => {
  test('need only a supplier, and name every fault at once', () => {
    const server = AgentServer.builder().llmClientSupplier(obedient).build();
    expect([server.port, server.url, server.running]).toEqual([7777, 'http://127.0.0.1:7777', false]);
    expect(() =>
      AgentServer.builder().port(70_000).idleTimeout('soon').workspace('/no/such').allowedOrigins('*').build(),
    ).toThrow(/llmClientSupplier is required.*port 70000.*\/no\/such.*origin "\*".*idleTimeout/);
  });

  test('say that a port is taken, and work once it is free', async () => {
    const { server } = await serve();
    const second = AgentServer.builder().llmClientSupplier(obedient).port(server.port).logLevel('silent').build();
    await expect(second.start()).rejects.toMatchObject({
      code: 'PORT_IN_USE',
      message: expect.stringContaining(`${server.port}`),
    });
    await server.stop();
    await second.start();
    expect((await http(second, 'GET', '/health')).status).toBe(200);
    await second.stop();
  });
});

describe('stop', () => {
  test('ends running work and waiting approvals before the sockets, and can be repeated and undone', async () => {
    const model = puppet();
    const suppliers = [model.supplier, obedient, obedient];
    const listeners = process.listenerCount('SIGTERM');
    const { server, connect } = await serve((builder) => builder.llmClientSupplier(() => suppliers.shift()()));
    const [running, paused] = [await connect(), await connect()];
    running.send('chat', { message: 'go', sessionId: 'running' });
    const reply = await model.next();
    await paused.chat(write('a.txt'));
    await Promise.all([server.stopped, server.stop(), server.stop()]);
    for (const client of [running, paused]) {
      expect(await client.closed).toBe(1001);
      expect(client.events().at(-1).result.status).toBe('interrupted');
    }
    expect([reply.signal.aborted, process.listenerCount('SIGTERM')]).toEqual([true, listeners]);
    await expect(http(server, 'GET', '/health')).rejects.toThrow('ECONNREFUSED');
    await server.start();
    expect((await (await connect()).chat('back')).status).toBe('done');
  });

  test.each([
    ['finishes in time', '20s', 'Half and whole'],
    ['does not', 50, 'You said go'],
  ])('with a drainTimeout leaves the turn for the next start when its step %s', async (_, timeout, text) => {
    const [store, model] = [sqlite(), puppet()];
    const before = await serve((builder) =>
      builder.llmClientSupplier(model.supplier).store(store).drainTimeout(timeout),
    );
    const client = await before.connect();
    client.send('chat', { message: 'go' });
    const reply = await model.next();
    reply.say('Half');
    const stopped = before.server.stop();
    if (timeout === '20s') {
      expect((await http(before.server, 'GET', '/health/ready')).status).toBe(503);
      expect((await client.ask('chat', { message: 'late' }, 'error')).code).toBe('SERVER_STOPPING');
      reply.say(' and whole');
      reply.end();
    }
    await stopped;
    expect(client.events().map(({ type }) => type)).not.toContain('run-end');
    const after = await connect((await serve((builder) => builder.store(store), before.workspace)).server);
    const { result } = await after.ask('attach', { afterSeq: client.seqs().at(-1) }, 'run-end');
    expect(result).toMatchObject({ status: 'done', text });
    expect([...client.seqs(), ...after.seqs()]).toEqual(range(1, after.seqs().at(-1)));
    expect(after.events().some(({ type }) => type === 'attempt-reset')).toBe(timeout === 50);
  });
});

describe('idle shutdown', () => {
  test('stops a server that nobody connects to, and 0 never does', async () => {
    const never = await serve((builder) => builder.idleTimeout(0));
    const { server } = await serve((builder) => builder.idleTimeout(50));
    await server.stopped;
    expect([server.running, never.server.running]).toEqual([false, true]);
  });

  test('is held off by a connection and then by running work', async () => {
    const model = puppet();
    const { server, connect } = await serve((builder) => builder.llmClientSupplier(model.supplier).idleTimeout(500));
    const client = await connect();
    await sleep(600);
    client.send('chat', { message: 'go' });
    const reply = await model.next();
    client.socket.close();
    await sleep(700);
    expect([server.running, reply.signal.aborted]).toEqual([true, false]);
    reply.say('Done');
    reply.end();
    await server.stopped;
  });

  test('is held off by requests to the API', async () => {
    const { server, api } = await serve((builder) => builder.idleTimeout(1_000));
    for (const end = Date.now() + 1_500; Date.now() < end; await sleep(50))
      expect((await api('GET', '/api/sessions')).status).toBe(200);
    await server.stopped;
  });

  test('calls onIdleShutdown in place of the stop, and again after the next last close', async () => {
    const onIdle = vi.fn();
    const { connect } = await serve((builder) => builder.idleTimeout(20).onIdleShutdown(onIdle));
    await until(() => expect(onIdle).toHaveBeenCalledOnce());
    const client = await connect();
    expect((await client.chat('hello')).status).toBe('done');
    expect(onIdle).toHaveBeenCalledOnce();
    client.socket.close();
    await until(() => expect(onIdle).toHaveBeenCalledTimes(2));
  });
});

test('metrics and logs count what happened, and hold nothing that was said', async () => {
  const store = sqlite();
  const { connect, api, logs, server } = await serve((builder) => builder.logLevel('debug').store(store));
  const client = await connect();
  await client.decide((await client.chat(write('private.txt'))).pending[0].approvalId, true);
  await api('GET', '/api/sessions/s');
  const { text } = await api('GET', '/metrics');
  for (const line of [
    'behalf_connections 1',
    'behalf_runs_total{status="done"} 1',
    'behalf_tool_calls_total{outcome="ok"} 1',
    'behalf_approvals_total{decision="approved"} 1',
    'behalf_first_token_seconds_count 1',
    'behalf_http_requests_total{route="/api/sessions/:id",status="200"} 1',
  ])
    expect(text.split('\n')).toContain(line);
  expect(logs).toContainEqual(expect.objectContaining({ event: 'run', sessionId: 's', user: 'owner', status: 'done' }));
  expect(text + JSON.stringify(logs)).not.toContain('private');

  await store.close();
  expect((await http(server, 'GET', '/health/ready')).json).toEqual({ status: 'unavailable', code: 'STORE_CLOSED' });
  expect((await client.ask('chat', { message: 'hello' }, 'error')).code).toBe('STORE_CLOSED');
});

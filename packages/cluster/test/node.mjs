// One node of a cluster, as a process: `node.mjs server|worker|alone SETTINGS`. All of them build the same agents.
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { clusterDispatcher, startWorker } from '@behalf/cluster';
import { AgentBuilder, AuthorityScope, LocalIdentityProvider, registry, textOf, tool } from '@behalf/core';
import { plugin as intelligence, Team } from '@behalf/intelligence';
import { PostgresStore } from '@behalf/postgres';
import { plugin as rag } from '@behalf/rag';
import { AgentServer } from '@behalf/server';
import { z } from 'zod';

const [role, json] = process.argv.slice(2);
const { store: url, queue, folder, concurrency, drainTimeout = '10s', approvalTimeout = '1h' } = JSON.parse(json);
const store = new PostgresStore(url);
registry.use(intelligence);
registry.use(rag);

/** Waits for as long as the test keeps a file of this name. */
async function heldBy(name, signal) {
  while (name && existsSync(join(folder, `hold-${name}`))) await sleep(25, undefined, { signal });
}

const pay = tool({
  name: 'pay',
  description: 'Pays.',
  input: z.object({
    ref: z.string(),
    ask: z.boolean().optional(),
    ms: z.number().optional(),
    hold: z.string().optional(),
  }),
  requiresConfirmation: ({ ask }) => ask === true,
  async run({ ref, ms, hold }, { signal }) {
    appendFileSync(join(folder, 'effects'), `${JSON.stringify({ ref, pid: process.pid })}\n`);
    if (ms) await sleep(ms);
    await heldBy(hold, signal);
    return 'paid';
  },
});

const PLAN = ['a', 'b', 'c'];
const said = (text) => ({ content: [{ type: 'text', text }], finish: 'stop' });

function planFor({ name }) {
  const subtasks = PLAN.map((member) => ({ name: member, description: 'Pay.', dependencies: [] }));
  const agents = PLAN.map((member) => ({ name: member, role: 'Payer', systemPrompt: 'Pay.', tools: ['pay'] }));
  return said(JSON.stringify(name === 'subtasks' ? { subtasks } : { agents }));
}

/**
 * Follows the order in braces in the last message that has one: `pay` is the input of a call, `think` holds the model in
 * mid-sentence, `words` sets the reply's length, and `repeat` has it recite its prompt.
 */
const modelFor = (member) => ({
  id: 'scripted',
  async generate({ messages, responseFormat }, { onDelta, signal }) {
    if (responseFormat) return planFor(responseFormat);
    const prompt = messages.map(({ content }) => textOf(content)).join('\n');
    const order = JSON.parse([...prompt.matchAll(/<<(.*?)>>/g)].at(-1)?.[1] ?? '{}');
    if (order.pay && messages.at(-1).role !== 'tool') {
      const name = member ?? /You are "(\w+)"/.exec(prompt)?.[1];
      const input = { ...order.pay, ref: [order.pay.ref, name].filter(Boolean).join('/') };
      return { content: [{ type: 'tool-call', id: 'call', name: 'pay', input }], finish: 'tool-calls' };
    }
    const words = order.repeat ? [prompt] : ['All ', ...Array(order.words ?? 0).fill('very '), 'done.'];
    for (const [index, text] of words.entries()) {
      onDelta({ type: 'text-delta', text });
      if (index === 0) await heldBy(order.think, signal);
      if (order.wordMs) await sleep(order.wordMs);
    }
    return said(words.join(''));
  },
});

/** Kills the process before the turn has stored anything. */
const fatal = { run: () => process.kill(process.pid, 'SIGKILL') };

const agent = (id, scope, member) =>
  AgentBuilder.create()
    .id(id)
    .systemPrompt('Do as you are told.')
    .llm(modelFor(member))
    .tools(pay)
    .principalProvider(new LocalIdentityProvider())
    .authorityScope(scope)
    .memoryStore(store)
    .relaxValidation('CONFIRMATION_WITHOUT_FILTER')
    .build();

const team = new Team({ id: 'team-of-three' });
for (const name of PLAN) team.addMember(agent(name, AuthorityScope.unrestricted(), name), 'MEMBER', { name });

const builder = AgentServer.builder()
  .agents({
    clerk: agent('clerk', AuthorityScope.unrestricted()),
    thrifty: agent('thrifty', AuthorityScope.of({ id: 'thrifty', maxCalls: 5 })),
    revocable: agent('revocable', AuthorityScope.of({ id: 'revocable' })),
    trio: team,
    fatal: { ...agent('fatal', AuthorityScope.unrestricted()).definition, middleware: [fatal] },
  })
  .llmClientSupplier(() => modelFor())
  .tools(pay)
  .store(store)
  .workspace(folder)
  .token('a-token-for-the-cluster-tests')
  .port(0)
  .idleTimeout(0)
  .handleSignals(false)
  .drainTimeout(drainTimeout)
  .approvalTimeout(approvalTimeout)
  .limits({ framesPerSecond: 100_000 })
  .logLevel('warn');

let node;
if (role === 'worker') node = await startWorker(builder, { queue, concurrency, port: 0 });
else {
  node = (role === 'server' ? builder.dispatcher(clusterDispatcher(queue)) : builder).build();
  await node.start();
}
process.once('SIGTERM', async () => {
  await node.stop();
  await store.close();
});
process.on('disconnect', () => process.exit(1));
process.channel.unref();
process.send(node.port);

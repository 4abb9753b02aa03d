// A server in a process of its own. With `hang`, its tool never returns and it waits to be killed. With `fatal` or
// `fatal-patient`, the message "Crash" kills it, and any other is answered never or after a while.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tool } from '@behalf/core';
import { scriptedModel } from '@behalf/core/testing';
import { AgentServer } from '@behalf/server';
import { SqliteStore } from '@behalf/sqlite';

const [workspace, mode] = process.argv.slice(2);
const charge = tool({
  name: 'charge',
  description: 'Charges a card',
  run() {
    appendFileSync(join(workspace, 'charges'), 'x');
    return mode === 'hang' ? new Promise(() => {}) : 'charged';
  },
});
const script = ({ messages }) => (messages.at(-1).role === 'tool' ? 'Checked.' : { toolCalls: [{ name: 'charge' }] });

const said = new Set();
const fatal = {
  async generate({ messages }) {
    const { content } = messages.at(-1);
    said.add(content);
    if (content === 'Crash') {
      for (let waits = 0; said.size < 2 && waits < (mode === 'fatal' ? 500 : 25); waits++) await sleep(20);
      process.kill(process.pid, 'SIGKILL');
    }
    await sleep(mode === 'fatal' ? 60_000 : 1_200);
    said.delete(content);
    return { content: [{ type: 'text', text: 'Unharmed.' }], finish: 'stop' };
  },
};

const store = new SqliteStore(join(workspace, 'sessions.db'));
const { claim } = store.journal;
// These processes follow one another, so the next need not wait for a dead one's leases.
if (mode?.startsWith('fatal')) store.journal.claim = (session, writer) => claim(session, writer, 1);

const server = AgentServer.builder()
  .llmClientSupplier(() => (mode?.startsWith('fatal') ? fatal : scriptedModel(script)))
  .tools(charge)
  .port(0)
  .workspace(workspace)
  .store(store)
  .build();
await server.start();
console.log(JSON.stringify({ url: server.url, token: server.token }));

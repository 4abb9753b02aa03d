import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@behalf/core/spi';
import { heartbeatPrompt, isAllClear } from '@behalf/personas';
import type { AgentServer } from '@behalf/server';
import { BehalfClient, type TurnResult } from '@behalf/server/client';
import { paint, stderr, stdout } from '../terminal/output.js';
import { localTime } from '../terminal/wording.js';

const ID_ENDING = '-heartbeat';

/** What the person must hear of a beat, if anything. */
function reportOf({ status, text, pending, error }: TurnResult): string | undefined {
  if (error) throw new Error(error.message);
  if (status === 'pending') return `${pending.map(({ name }) => name).join(', ')} waits for approval in the console.`;
  return status === 'interrupted' || isAllClear(text) ? undefined : text;
}

/** A session is kept if it holds the record of a call, or a message that the person has added. */
async function dropIfEmpty(client: BehalfClient, id: string): Promise<void> {
  const { records, entries = [] } = await client.audit(id, { entries: true });
  if (records.length === 0 && entries.filter(({ type }) => type === 'input').length <= 1)
    await client.deleteSession(id);
}

async function beat(client: BehalfClient, dir: string): Promise<void> {
  const prompt = heartbeatPrompt(dir);
  if (!prompt) return;
  if ((await client.listSessions()).some(({ id, status }) => id.endsWith(ID_ENDING) && status !== 'idle')) return;
  const { id } = await client.createSession({ id: randomUUID().slice(0, 8) + ID_ENDING, title: 'Heartbeat' });
  let report: string | undefined;
  try {
    report = reportOf(await client.session(id).chat(prompt));
  } finally {
    if (report === undefined) await dropIfEmpty(client, id);
  }
  if (report !== undefined)
    stdout.line(paint('dim', `${localTime(Date.now())} `), paint('bold', 'Heartbeat: '), report);
}

/**
 * Has a served persona follow its `HEARTBEAT.md` until `stopped`. Each beat is a session of the server, so it obeys the
 * hooks and the autonomy level, and the console shows its report or its request for approval.
 */
export async function keepBeating(
  server: AgentServer,
  dir: string,
  everyMs: number,
  stopped: AbortSignal,
): Promise<void> {
  while (await sleep(everyMs, true, { signal: stopped }).catch(() => false)) {
    // An open socket would keep the server from ever being idle.
    const client = new BehalfClient({ url: server.url, token: server.token });
    const close = (): void => client.close();
    stopped.addEventListener('abort', close);
    await beat(client, dir).catch((error) => {
      if (!stopped.aborted) stderr.line(paint('yellow', 'warning: '), `A heartbeat failed: ${messageOf(error)}`);
    });
    stopped.removeEventListener('abort', close);
    close();
  }
}

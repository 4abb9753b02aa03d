import { randomUUID } from 'node:crypto';
import { recordsOf } from '@behalf/core/spi';
import { Hono } from 'hono';
import { type Audit, httpSchemas } from '../protocol/http.js';
import type { SessionState } from '../protocol/shapes.js';
import type { Front } from '../server/services.js';
import { deleteSession, revise } from '../sessions/changes.js';
import { journalKeyOf, type SessionRef } from '../sessions/session-ref.js';
import { stateOf, stored, summariesOf } from '../sessions/views.js';
import { type Api, bodyOf, flagOf, sessionOf } from './context.js';

async function auditOf(front: Front, ref: SessionRef, withEntries: boolean): Promise<Audit> {
  await front.directory.get(ref);
  const session = stored(front, ref);
  const chain = await session.verify();
  try {
    const entries = await session.entries();
    return { records: recordsOf(journalKeyOf(ref), entries), chain, entries: withEntries ? entries : undefined };
  } catch (error) {
    // A journal that was altered may not be readable at all, and then the verdict is the answer.
    if (chain.status === 'altered') return { records: [], chain };
    throw error;
  }
}

/** Listing, reading, renaming, deleting and auditing the caller's sessions. */
export function sessionRoutes(front: Front): Hono<Api> {
  const { directory, dispatcher, settings } = front;
  const state = async (ref: SessionRef): Promise<SessionState> =>
    stateOf(front, ref, await front.histories.eventsOf(ref));
  return new Hono<Api>()
    .basePath('/sessions')
    .get('/', async (context) => {
      const { tenant, user } = context.var.caller;
      const all = await summariesOf(front, { tenant, user });
      return context.json({
        sessions: flagOf(context, 'all') ? all : all.filter(({ workspace }) => workspace === settings.workspace),
      });
    })
    .post('/', async (context) => {
      const { id = randomUUID(), title } = await bodyOf(context, httpSchemas.createRequest);
      const ref = sessionOf(context, id);
      await directory.open(ref, title);
      return context.json(await state(ref), 201);
    })
    .get('/:id', async (context) => context.json(await state(sessionOf(context))))
    .patch('/:id', async (context) => {
      const ref = sessionOf(context);
      const { title } = await bodyOf(context, httpSchemas.renameRequest);
      await revise(front, ref, (record) => ({ ...record, title: title.trim() }));
      return context.json(await state(ref));
    })
    .delete('/:id', async (context) => {
      await deleteSession(front, sessionOf(context));
      return context.json({ deleted: true });
    })
    .post('/:id/cancel', async (context) => {
      const ref = sessionOf(context);
      await directory.get(ref);
      await dispatcher.submit(ref, { type: 'cancel' });
      return context.json({ accepted: true }, 202);
    })
    .get('/:id/audit', async (context) =>
      context.json(await auditOf(front, sessionOf(context), flagOf(context, 'entries'))),
    );
}

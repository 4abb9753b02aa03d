import { randomUUID } from 'node:crypto';
import { BehalfError } from '@behalf/core';
import { lowerAutonomy } from '@behalf/core/spi';
import type { ClientFrame, ClientFrameOf } from '../protocol/client-frames.js';
import { invalid, overLimit } from '../protocol/refusals.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import { required } from '../search/session-index.js';
import type { Front } from '../server/services.js';
import { openForTurn } from '../sessions/changes.js';
import type { SessionRecord } from '../sessions/directory.js';
import { type StoredDocument, withoutVersions } from '../sessions/documents.js';
import type { SessionRef } from '../sessions/session-ref.js';
import { stored } from '../sessions/views.js';
import type { Command } from '../work/dispatcher.js';
import type { Watcher } from './watcher.js';

type SessionFrame = Exclude<ClientFrame, { type: 'ping' | 'detach' }>;
type WorkFrame = ClientFrameOf<'chat' | 'team' | 'approval_response' | 'cancel'>;
type SettingFrame = Exclude<SessionFrame, WorkFrame | { type: 'attach' }>;

/** The session that a frame names. The first frame creates it, unless it says not to or continues from an event. */
export async function sessionFor(front: Front, ref: SessionRef, frame: SessionFrame): Promise<SessionRecord> {
  if (frame.create === false || (frame.type === 'attach' && frame.afterSeq)) await front.directory.get(ref);
  if (frame.type === 'chat') return openForTurn(front, ref, frame.message);
  if (frame.type === 'team') return openForTurn(front, ref, frame.task);
  return front.directory.open(ref);
}

function commandOf({ roster }: Front, { user }: SessionRef, record: SessionRecord, frame: WorkFrame): Command {
  switch (frame.type) {
    case 'chat': {
      const { message, requestId = randomUUID() } = frame;
      return { type: 'chat', message, requestId, agentId: roster.find(record, frame.agentId).id };
    }
    case 'team':
      roster.checkTeams();
      return { type: 'team', task: frame.task, requestId: frame.requestId ?? randomUUID() };
    case 'approval_response': {
      const { approvalId, approved, reason, grantFor } = frame;
      return { type: 'decide', approvalId, verdict: { approve: approved, reason, grantFor, approver: user } };
    }
    case 'cancel':
      return { type: 'cancel' };
  }
}

/** Makes a change, and gives the frame that says how things now stand. */
async function apply(
  front: Front,
  ref: SessionRef,
  record: SessionRecord,
  frame: SettingFrame,
): Promise<Body<ServerFrame>> {
  const { directory, documents, roster, settings } = front;
  const agentsAfter = async (change: (record: SessionRecord) => SessionRecord): Promise<Body<ServerFrame>> => ({
    type: 'agents',
    ...roster.of(await directory.update(ref, change)),
  });
  const listing = (list: StoredDocument[]): Body<ServerFrame> => ({
    type: 'documents',
    documents: withoutVersions(list),
  });

  switch (frame.type) {
    case 'set_autonomy': {
      const { level } = frame;
      if (lowerAutonomy(level, settings.maxAutonomy) !== level)
        throw overLimit(`${level} is above this server's maxAutonomy, which is ${settings.maxAutonomy}.`);
      await directory.update(ref, (now) => ({ ...now, autonomy: level }));
      return { type: 'autonomy_changed', level };
    }
    case 'agent_list':
      return { type: 'agents', ...roster.of(record) };
    case 'agent_add':
      return agentsAfter((now) => roster.add(now, frame));
    case 'agent_switch':
      return agentsAfter((now) => ({ ...now, activeAgentId: roster.find(now, frame.agentId).id }));
    case 'agent_remove': {
      const { status, agentId } = await stored(front, ref).inspect();
      if (agentId === frame.agentId && (status === 'running' || status === 'pending'))
        throw invalid(`Agent "${agentId}" is in the middle of a turn. Cancel the turn, or let it end.`);
      return agentsAfter((now) => roster.remove(now, frame.agentId));
    }
    case 'document_list':
      return listing(await documents.list(ref));
    case 'document_add': {
      const document = { id: frame.id ?? randomUUID(), text: frame.text, metadata: frame.metadata };
      await required(front.index).check(document);
      const list = await documents.put(ref, document);
      // A deletion that ran meanwhile would have missed this text.
      await directory.get(ref).catch(async (error) => {
        if (BehalfError.is(error, 'NOT_FOUND')) await documents.erase(ref);
        throw error;
      });
      return listing(list);
    }
    case 'document_remove':
      return listing(await documents.remove(ref, frame.id));
  }
}

/** Carries out a frame on a session that its sender owns and watches. */
export async function handleFrame(
  front: Front,
  watcher: Watcher,
  record: SessionRecord,
  frame: SessionFrame,
): Promise<void> {
  const { ref } = watcher;
  switch (frame.type) {
    case 'attach':
      return watcher.attach(frame.afterSeq ?? 0, frame.ref);
    case 'chat':
    case 'team':
    case 'approval_response':
    case 'cancel':
      return watcher.submit(commandOf(front, ref, record, frame), frame.ref);
    default: {
      const answer = await apply(front, ref, record, frame);
      watcher.send({ ...answer, ref: frame.ref });
      if (!frame.type.endsWith('_list'))
        front.dispatcher.publish(ref, { type: 'frame', frame: answer, except: watcher.id });
    }
  }
}

import type { IndexProgress, IndexReport } from '@behalf/core';
import { overLimit } from '../protocol/refusals.js';
import type { Body, ServerFrame } from '../protocol/server-frames.js';
import { allowedPath } from '../search/allowlist.js';
import { required } from '../search/session-index.js';
import type { Front } from '../server/services.js';
import type { SessionRecord } from './directory.js';
import type { SessionRef } from './session-ref.js';
import { foldersOf } from './views.js';

const LONGEST_TITLE = 60;
const PROGRESS_EVERY_MS = 100;

const announce = ({ dispatcher }: Front, ref: SessionRef, frame: Body<ServerFrame>): void =>
  dispatcher.publish(ref, { type: 'frame', frame });

function titleOf(message: string): string {
  const line = message.trimStart().slice(0, 1_000).toWellFormed();
  const letters = [...line.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim()];
  if (letters.length <= LONGEST_TITLE) return letters.join('');
  return `${letters
    .slice(0, LONGEST_TITLE)
    .join('')
    .replace(/(?<=.{30}) \S*$/u, '')}…`;
}

/** Changes a session's title or folders, and tells those who watch it. */
export async function revise(
  front: Front,
  ref: SessionRef,
  change: (record: SessionRecord) => SessionRecord,
): Promise<void> {
  const record = await front.directory.update(ref, change);
  announce(front, ref, { type: 'session_changed', title: record.title, folders: foldersOf(front, record) });
}

/** Opens a session for a turn. Its first message gives it a title. */
export async function openForTurn(front: Front, ref: SessionRef, message: string): Promise<SessionRecord> {
  const title = titleOf(message);
  const record = await front.directory.open(ref, title);
  front.directory.checkWorkspace(record);
  if (!record.title) await revise(front, ref, (now) => ({ ...now, title: now.title || title }));
  return record;
}

/** Indexes a folder and adds it to the session, which is created if it is new. */
export async function addFolder(front: Front, ref: SessionRef, given: string): Promise<IndexReport> {
  const { settings, directory } = front;
  const folder = await allowedPath(given, settings);
  const index = required(front.index);
  const withFolder = (record: SessionRecord): SessionRecord => {
    if (index.foldersOf(record).includes(folder)) return record;
    if (record.folders.length < settings.limits.folders) return { ...record, folders: [...record.folders, folder] };
    throw overLimit(
      `A session may have ${settings.limits.folders} folders. Index a folder that holds several of them.`,
    );
  };
  withFolder(await directory.open(ref));
  let toldAt = 0;
  const report = await index.scan(ref, folder, ({ done, total, path }: IndexProgress) => {
    if (done < total && Date.now() - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = Date.now();
    announce(front, ref, { type: 'index_progress', folder, path, done, total });
  });
  await revise(front, ref, withFolder);
  return report;
}

/** Ends a session's work, and removes all of it. */
export async function deleteSession(front: Front, ref: SessionRef): Promise<void> {
  await front.directory.delete(ref, async (record) => {
    await front.dispatcher.submit(ref, { type: 'cancel' });
    await front.executor.dismiss(ref);
    front.index?.discard(ref, record);
  });
  front.histories.forget(ref);
  announce(front, ref, { type: 'session_deleted' });
}

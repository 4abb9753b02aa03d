import { type Autonomy, BehalfError } from '@behalf/core';
import { type Journal, lowerAutonomy, updateLedger } from '@behalf/core/spi';
import { LRUCache } from 'lru-cache';
import { notFound, overLimit } from '../protocol/refusals.js';
import type { AgentInfo } from '../protocol/shapes.js';
import type { Settings } from '../server/settings.js';
import type { Documents } from './documents.js';
import { journalKeyOf, nameOf, type Owner, pathOf, type SessionRef } from './session-ref.js';

/** What the server keeps of a session beside its journal. */
export interface SessionRecord {
  readonly id: string;
  readonly title: string;
  readonly createdAt: number;
  readonly workspace: string;
  readonly autonomy: Autonomy;
  readonly agents: readonly AgentInfo[];
  readonly activeAgentId?: string;
  /** Those that were indexed for this session alone. */
  readonly folders: readonly string[];
  /** The ids of the retries at one step that have not ended: the last may be running, and the others crashed. */
  readonly retries?: { readonly step: string; readonly tries: readonly string[] };
  /** Set while it is being deleted. */
  readonly deletedAt?: number;
}

const RECORDS = 'server/session/';
/** A deletion that is this old was cut short, and whoever meets it finishes it. */
const ABANDONED_MS = 60_000;

const recordKey = (ref: SessionRef): string => RECORDS + nameOf(ref);
const ownerKey = ({ tenant, id }: SessionRef): string => `server/owner/${pathOf(tenant, id)}`;
const parse = (stored: string | undefined): SessionRecord | undefined => (stored ? JSON.parse(stored) : undefined);
const noSuch = ({ id }: SessionRef): BehalfError => notFound(`You have no session "${id}". Use another id.`);

/** The sessions of all users, in the store's ledger. Another user's session looks like none at all. */
export class Directory {
  readonly #settings: Settings;
  readonly #journal: Journal;
  readonly #documents: Documents;
  /** Saves listing a user's sessions for each new one. Other nodes' sessions count within a minute. */
  readonly #tallies = new LRUCache<string, Promise<{ count: number }>>({ max: 1_000, ttl: 60_000 });

  constructor(settings: Settings, documents: Documents) {
    this.#settings = settings;
    this.#journal = settings.store.journal;
    this.#documents = documents;
  }

  /** Throws `NOT_FOUND`. */
  async get(ref: SessionRef): Promise<SessionRecord> {
    return this.#live(ref, await this.#journal.ledger.get(recordKey(ref)));
  }

  /** The session, which is created if its id is free. */
  async open(ref: SessionRef, title = ''): Promise<SessionRecord> {
    const stored = await this.#journal.ledger.get(recordKey(ref));
    if (stored === undefined || (await this.#tidied(ref, JSON.parse(stored)))) return this.#create(ref, title);
    return this.#live(ref, stored);
  }

  async update(ref: SessionRef, change: (record: SessionRecord) => SessionRecord): Promise<SessionRecord> {
    const changed = (stored: string | undefined): string => JSON.stringify(change(this.#live(ref, stored)));
    return this.#live(ref, await updateLedger(this.#journal.ledger, recordKey(ref), changed));
  }

  async list(owner: Owner): Promise<SessionRecord[]> {
    const stored = await this.#journal.ledger.list(RECORDS + pathOf(owner.tenant, owner.user));
    const records = stored.map(({ value }): SessionRecord => JSON.parse(value));
    for (const record of records) if (record.deletedAt) await this.#tidied({ ...owner, id: record.id }, record);
    return records.filter(({ deletedAt }) => !deletedAt);
  }

  /** Hides the session, so that no more work begins on it; then `quiet` ends its work, and all of it is erased. */
  async delete(ref: SessionRef, quiet: (record: SessionRecord) => Promise<void>): Promise<void> {
    const record = await this.get(ref);
    await updateLedger(this.#journal.ledger, recordKey(ref), (stored) =>
      JSON.stringify({ ...this.#live(ref, stored), title: '', agents: [], deletedAt: Date.now() }),
    );
    void this.#tallies.get(pathOf(ref.tenant, ref.user))?.then(
      (tally) => tally.count--,
      () => {},
    );
    await quiet(record);
    await this.#erase(ref);
  }

  /** Whether the session exists, and works in this server's workspace. */
  async isHere(ref: SessionRef): Promise<boolean> {
    const record = parse(await this.#journal.ledger.get(recordKey(ref)));
    return record?.workspace === this.#settings.workspace && !record.deletedAt;
  }

  /** A store can be shared by servers in several folders, and a turn must not act on the wrong one. */
  checkWorkspace({ id, workspace }: SessionRecord): void {
    if (workspace === this.#settings.workspace) return;
    throw new BehalfError(
      'WRONG_WORKSPACE',
      `Session "${id}" works in ${workspace}, and this server in ${this.#settings.workspace}. Start the server there, or begin a new session.`,
    );
  }

  #live(ref: SessionRef, stored: string | undefined): SessionRecord {
    const record = parse(stored);
    if (!record || record.deletedAt) throw noSuch(ref);
    return { ...record, autonomy: lowerAutonomy(record.autonomy, this.#settings.maxAutonomy) };
  }

  async #create(ref: SessionRef, title: string): Promise<SessionRecord> {
    const { workspace, autonomy, limits } = this.#settings;
    const tally = await this.#tally(ref);
    if (tally.count >= limits.sessions)
      throw overLimit(`A user may have ${limits.sessions} sessions. Delete one first.`);
    const agents = [{ id: 'assistant', name: 'assistant', role: 'assistant' }];
    const record: SessionRecord = {
      id: ref.id,
      title,
      createdAt: Date.now(),
      workspace,
      autonomy,
      agents,
      folders: [],
    };
    let made = false;
    tally.count++;
    try {
      made = await this.#store(ref, JSON.stringify(record));
    } finally {
      if (!made) tally.count--;
    }
    return made ? { ...record, autonomy: lowerAutonomy(autonomy, this.#settings.maxAutonomy) } : this.get(ref);
  }

  /** Takes the id and writes the record in one commit's time. False means that the same user got there first. */
  async #store(ref: SessionRef, record: string): Promise<boolean> {
    const { ledger } = this.#journal;
    const mayHave = async (): Promise<boolean> => ((await ledger.get(ownerKey(ref))) ?? ref.user) === ref.user;
    if (!(await mayHave())) throw noSuch(ref);
    const [taken, made] = await Promise.all([
      ledger.swap(ownerKey(ref), undefined, ref.user),
      ledger.swap(recordKey(ref), undefined, record),
    ]);
    if (taken || (await mayHave())) return made;
    // Another user took the id meanwhile. Every other key names its user, so nothing of theirs was touched.
    await ledger.swap(recordKey(ref), record, undefined);
    throw noSuch(ref);
  }

  #tally(owner: Owner): Promise<{ count: number }> {
    const name = pathOf(owner.tenant, owner.user);
    let tally = this.#tallies.get(name);
    if (!tally) {
      tally = this.list(owner).then(({ length }) => ({ count: length }));
      tally.catch(() => this.#tallies.delete(name));
      this.#tallies.set(name, tally);
    }
    return tally;
  }

  async #tidied(ref: SessionRef, { deletedAt = Infinity }: SessionRecord): Promise<boolean> {
    const abandoned = Date.now() - deletedAt > ABANDONED_MS;
    if (abandoned) await this.#erase(ref);
    return abandoned;
  }

  async #erase(ref: SessionRef): Promise<void> {
    const { ledger } = this.#journal;
    await this.#documents.erase(ref);
    // A store that wipes its files does so here, so all that was said has to be gone by now.
    await this.#journal.delete(journalKeyOf(ref));
    await ledger.swap(ownerKey(ref), ref.user, undefined);
    await updateLedger(ledger, recordKey(ref), () => undefined);
  }
}

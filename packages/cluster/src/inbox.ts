import { randomUUID } from 'node:crypto';
import { BehalfError } from '@behalf/core';
import { type Ledger, updateLedger } from '@behalf/core/spi';
import { type Command, nameOf, type SessionRef } from '@behalf/server';

const PREFIX = 'cluster/inbox/';

/** A command that has been accepted. It stays in its inbox until its run has ended or paused. */
export interface Letter {
  readonly id: string;
  readonly command: Command;
}

/** One session's accepted commands, oldest first. An empty inbox has no record. */
interface Inbox {
  readonly session: SessionRef;
  readonly letters: readonly Letter[];
}

const lettersIn = (record: string | undefined): Inbox['letters'] => (record ? JSON.parse(record).letters : []);

const recordOf = ({ tenant, user, id }: SessionRef, letters: Inbox['letters']): string | undefined =>
  letters.length > 0 ? JSON.stringify({ session: { tenant, user, id }, letters }) : undefined;

/** A cancel is for the first unfinished command ahead of it, or else for a turn that is paused. */
export const cancelIn = (letters: Inbox['letters']): Letter | undefined =>
  letters.find(({ command }) => command.type === 'cancel');

export const redelivered = ({ id, command }: Letter): Letter => ({ id, command: { ...command, redelivered: true } });

/** The work that sessions are owed. It is kept in the store's ledger, so that nothing depends on what Redis remembers. */
export class Inboxes {
  readonly #ledger: Ledger;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Resolves once the command is committed. Throws `LIMIT_EXCEEDED` if `queuedTurns` already wait behind the first. */
  async add(session: SessionRef, command: Command, queuedTurns = Infinity): Promise<void> {
    const letter: Letter = { id: randomUUID(), command };
    // Most inboxes are empty, which takes one round trip to prove.
    if (await this.#ledger.swap(PREFIX + nameOf(session), undefined, recordOf(session, [letter]))) return;
    await this.#change(session, (letters) => {
      if (command.ticket && letters.some((each) => each.command.ticket === command.ticket)) return letters;
      // A second cancel in a row, or a resume behind other work, has nothing left to do.
      if (command.type === 'cancel') return letters.at(-1)?.command.type === 'cancel' ? letters : [...letters, letter];
      if (command.type === 'resume') return letters.length > 0 ? letters : [letter];
      if (letters.filter((each) => each.command.type !== 'cancel').length <= queuedTurns) return [...letters, letter];
      throw new BehalfError(
        'LIMIT_EXCEEDED',
        `${queuedTurns} turns already wait in session "${session.id}". Send this one when some have ended.`,
      );
    });
  }

  async read(session: SessionRef): Promise<Inbox['letters']> {
    return lettersIn(await this.#ledger.get(PREFIX + nameOf(session)));
  }

  /** Gives the letters that are left. */
  remove(session: SessionRef, done: readonly Letter[]): Promise<Inbox['letters']> {
    return this.#change(session, (letters) => letters.filter(({ id }) => !done.some((letter) => letter.id === id)));
  }

  /** Whoever reads the letter after this learns that it may have been carried out. */
  async markDelivered(session: SessionRef, { id }: Letter): Promise<void> {
    await this.#change(session, (letters) =>
      letters.map((letter) => (letter.id === id ? redelivered(letter) : letter)),
    );
  }

  async all(): Promise<Inbox[]> {
    return (await this.#ledger.list(PREFIX)).map(({ value }) => JSON.parse(value));
  }

  async #change(
    session: SessionRef,
    change: (letters: Inbox['letters']) => Inbox['letters'],
  ): Promise<Inbox['letters']> {
    const key = PREFIX + nameOf(session);
    return lettersIn(await updateLedger(this.#ledger, key, (record) => recordOf(session, change(lettersIn(record)))));
  }
}

import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { BehalfError } from '@behalf/core';
import { messageOf } from '@behalf/core/spi';
import { identify } from '../security/guard.js';
import type { Settings } from '../server/settings.js';
import type { Owner } from '../sessions/session-ref.js';

/** How long one answer of `authenticate` serves a socket. */
const FRESH_MS = 5_000;
const ANSWER_MS = 10_000;
const OUTAGE_PAUSES_MS = [200, 1_000, 4_000];

/** `unverified`: `authenticate` kept failing, so the credentials may well be good. */
type Standing = 'signed_in' | 'signed_out' | 'unverified';

/** What a socket was opened with, which can expire or be revoked while it is open. */
export class Credentials {
  readonly #request: IncomingMessage;
  readonly #settings: Settings;
  readonly #owner: Owner;
  #acceptedAt = performance.now();
  #checking: Promise<Standing> | undefined;

  /** They have just been accepted as `owner`'s. */
  constructor(request: IncomingMessage, settings: Settings, owner: Owner) {
    this.#request = request;
    this.#settings = settings;
    this.#owner = owner;
  }

  get fresh(): boolean {
    return performance.now() - this.#acceptedAt < FRESH_MS;
  }

  /** Those who ask together share one check. Any answer but `signed_in` is final. */
  check(): Promise<Standing> {
    this.#checking ??= this.#askPatiently().then((standing) => {
      this.#acceptedAt = standing === 'signed_in' ? performance.now() : -Infinity;
      if (standing === 'signed_in') this.#checking = undefined;
      return standing;
    });
    return this.#checking;
  }

  async #askPatiently(): Promise<Standing> {
    for (const pause of OUTAGE_PAUSES_MS) {
      const standing = await this.#ask();
      if (standing !== 'unverified') return standing;
      await sleep(pause, undefined, { ref: false });
    }
    return this.#ask();
  }

  async #ask(): Promise<Standing> {
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise<never>((_, reject) => {
      timer = setTimeout(reject, ANSWER_MS, `It gave no answer in ${ANSWER_MS / 1000} s.`).unref();
    });
    try {
      const { user, tenant } = await Promise.race([identify(this.#request, this.#settings), silence]);
      return user === this.#owner.user && tenant === this.#owner.tenant ? 'signed_in' : 'signed_out';
    } catch (error) {
      if (BehalfError.is(error, 'UNAUTHORIZED')) return 'signed_out';
      this.#settings.log('warn', 'authenticate_failed', { user: this.#owner.user, message: messageOf(error) });
      return 'unverified';
    } finally {
      clearTimeout(timer);
    }
  }
}

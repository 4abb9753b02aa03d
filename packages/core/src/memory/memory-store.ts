import { TenantContext } from '../authority/tenant.js';
import { BehalfError } from '../errors/behalf-error.js';
import { type Journal, type SessionInfo, type SessionKey, type SessionQuery, sessionName } from '../journal/journal.js';
import { MemoryJournal } from '../journal/memory-journal.js';
import type { InputMessage } from '../messages/input.js';
import type { Message } from '../messages/message.js';
import { Session } from '../session/session.js';
import { CONVERSATION_ID, Conversation } from './conversation.js';

/** Whose conversation a store in memory holds before any agent uses it. The first agent takes it over. */
const UNCLAIMED = '';

/** Enough agents to tell one from several, and to name some. */
const NAMED_AGENTS = 5;

/** An agent's open sessions. */
interface Opener {
  open(id: string): Session;
}

function onlyOf(agents: readonly string[]): string {
  const [first] = agents;
  if (first !== undefined && agents.length === 1) return first;
  const users =
    first === undefined ? 'No agent uses this store yet' : `Several agents use this store (${agents.join(', ')})`;
  throw new BehalfError(
    'AMBIGUOUS_CONVERSATION',
    `${users}. Say whose conversation you mean with store.conversation(agentId).`,
  );
}

/** Holds all of an agent's sessions. Its message calls act on the conversation of the one agent that uses it. */
export class MemoryStore {
  readonly journal: Journal;
  /** Held weakly, so that a long-lived store keeps no agent alive. */
  readonly #agents = new Map<string, WeakRef<Opener>>();
  readonly #collected = new FinalizationRegistry<string>((agentId) => {
    if (!this.#agents.get(agentId)?.deref()) this.#agents.delete(agentId);
  });
  /** The first agents that used it, whether or not they still live. */
  readonly #users = new Set<string>();
  #unclaimed = false;
  #heir: string | undefined;
  /** The last conversation that was used without its agent, so that filling one does not read it anew for each message. */
  #opened: { readonly name: string; readonly session: Session } | undefined;

  constructor(journal: Journal) {
    this.journal = journal;
  }

  /** The conversation that `chat` uses for one agent. */
  conversation(agentId: string): Conversation {
    return new Conversation(() => this.#open(agentId));
  }

  addMessage(
    role: Message['role'],
    content: InputMessage['content'],
    options?: { readonly pin?: boolean },
  ): Promise<void> {
    return this.#sole().addMessage(role, content, options);
  }

  getHistory(): Promise<Message[]> {
    return this.#sole().getHistory();
  }

  prune(maxTokens: number): Promise<void> {
    return this.#sole().prune(maxTokens);
  }

  search(query: string, limit?: number): Promise<Message[]> {
    return this.#sole().search(query, limit);
  }

  clear(): Promise<void> {
    return this.#sole().clear();
  }

  /** The stored sessions that match, the most recently updated first. */
  sessions(query?: SessionQuery): Promise<SessionInfo[]> {
    return this.journal.list(query);
  }

  /** A stored session without its agent: it can be read, checked and deleted, but not run. */
  session(key: SessionKey): Session {
    const agent = (): never => {
      throw new BehalfError(
        'NO_AGENT',
        `Session "${key.id}" was opened from the store. Use agent.session(id) to run it.`,
      );
    };
    return new Session({ journal: this.journal, key: { tenant: key.tenant, agent: key.agent, id: key.id }, agent });
  }

  close(): Promise<void> {
    return this.journal.close();
  }

  /** Building an agent calls this. */
  attach(agentId: string, sessions: Opener): void {
    if (this.#unclaimed) this.#heir ??= agentId;
    if (this.#users.size < NAMED_AGENTS) this.#users.add(agentId);
    this.#agents.set(agentId, new WeakRef(sessions));
    this.#collected.register(sessions, agentId);
    this.#opened = undefined;
  }

  /** Where an agent's own conversation is kept. */
  conversationKey(agentId: string, tenant: string): SessionKey {
    return { tenant, agent: agentId === this.#heir ? UNCLAIMED : agentId, id: CONVERSATION_ID };
  }

  #sole(): Conversation {
    return new Conversation(() =>
      this.#users.size > 0
        ? this.#open(onlyOf([...this.#users]))
        : this.#storedAgents().then((agents) => this.#open(onlyOf(agents))),
    );
  }

  #open(agentId: string): Session {
    const own = this.#agents.get(agentId)?.deref();
    if (own) return own.open(CONVERSATION_ID);
    const key = this.conversationKey(agentId, TenantContext.current() ?? '');
    const name = sessionName(key);
    if (this.#opened?.name !== name) this.#opened = { name, session: this.session(key) };
    return this.#opened.session;
  }

  async #storedAgents(): Promise<string[]> {
    this.#unclaimed = !this.journal.persistent;
    if (this.#unclaimed) return [UNCLAIMED];
    const stored = await this.journal.list({ id: CONVERSATION_ID, tenant: TenantContext.current() ?? '' });
    return stored.map(({ agent }) => agent);
  }
}

/** A store that lasts as long as the process. */
export class InMemoryStore extends MemoryStore {
  constructor() {
    super(new MemoryJournal());
  }
}

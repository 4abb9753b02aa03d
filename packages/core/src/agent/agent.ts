import { randomUUID } from 'node:crypto';
import type { Principal } from '../authority/principal.js';
import { type Profile, profileOf, settingsOfClass } from '../decorators/agent-class.js';
import type { Communication } from '../decorators/specs.js';
import { BehalfError } from '../errors/behalf-error.js';
import { log } from '../errors/logger.js';
import { sessionOfApproval, type Verdict } from '../gate/approval.js';
import { CONVERSATION_ID } from '../memory/conversation.js';
import type { MemoryStore } from '../memory/memory-store.js';
import type { Input } from '../messages/input.js';
import type { Message } from '../messages/message.js';
import type { ModelRef } from '../model/factory.js';
import type { Role } from '../roles/role.js';
import type { Listener } from '../session/events.js';
import { expectDone } from '../session/result.js';
import type { Run } from '../session/run.js';
import type { RunOptions, SendOptions, Session } from '../session/session.js';
import { streamText } from '../session/text-stream.js';
import type { Tool } from '../tools/tool.js';
import { type AsToolOptions, asTool } from './as-tool.js';
import { Assembly } from './assembly.js';
import type { AgentDefinition } from './definition.js';
import { type HealthState, Life } from './life.js';
import { Sessions } from './sessions.js';
import { type AgentSettings, refuseMisnamed } from './settings.js';
import { authorityFindings, report } from './validate.js';

export interface ChatOptions extends Pick<SendOptions, 'signal' | 'useTools' | 'pin'> {
  /** False takes the turn on a fresh session: it neither sees the conversation nor joins it. */
  readonly useHistory?: boolean;
}

interface Parts<Output> {
  readonly assembly: Assembly;
  readonly sessions: Sessions<Output>;
  readonly life: Life;
}

const LONGEST_SESSION_ID = 200;

const failWith =
  (code: string) =>
  (error: unknown): never => {
    throw BehalfError.from(error, code);
  };

/**
 * An agent that is ready to run. `Output` is the type of its structured output. `AgentBuilder` makes one, and so does
 * a subclass with `@AgentSpec`, which is constructed with `{ id?, principal, authorityScope, liabilitySink? }`.
 */
export class Agent<Output = unknown> {
  readonly id: string;
  readonly #profile: Profile;
  readonly #given: AgentSettings;
  #parts: Parts<Output> | undefined;

  /** Throws `AgentValidationError`. What a subclass declares is checked at `start()` or on first use. */
  constructor(settings: AgentSettings) {
    this.id = settings?.id ?? `agent-${randomUUID()}`;
    this.#given = settings ?? {};
    refuseMisnamed(this.#given);
    this.#profile = profileOf(new.target, this.id, this.#given, new.target === Agent);
    // A subclass's fields and decorated methods do not exist until this constructor has returned.
    if (!this.#profile.declares) this.#assemble();
    else report(authorityFindings(this.#given), this.#given, new Set());
    if (this.#profile.autoStart) {
      queueMicrotask(() =>
        this.start().catch((error) => log('error', BehalfError.from(error, 'START_FAILED').toJSON())),
      );
    }
  }

  /** What the loop runs. */
  get definition(): AgentDefinition {
    return this.#assembly.definition;
  }

  get name(): string {
    return this.#profile.name ?? this.definition.name;
  }

  get description(): string {
    return this.#profile.description;
  }

  get version(): string | undefined {
    return this.#profile.version;
  }

  get principal(): Principal {
    return this.#given.principal ?? this.definition.principal;
  }

  /** The DID that its class declares, or else its principal's. */
  get did(): string | undefined {
    return this.#profile.did ?? this.principal.did;
  }

  /** Its tools. Those of toolkits and toolsets are here once it has started or taken a turn. */
  get tools(): Pick<Tool, 'name' | 'description' | 'parameters'>[] {
    return this.#assembly.toolbox.tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  }

  /** Its tools as they are now, with those of toolkits and toolsets. */
  async listTools(): Promise<Agent['tools']> {
    await this.#assembly.ready();
    await this.#assembly.toolbox.refresh();
    return this.tools;
  }

  /** Takes a turn in the agent's own conversation and returns the reply. Throws `RunError` unless the run is `done`. */
  async chat(message: Input, options?: ChatOptions): Promise<string> {
    return expectDone(await this.#converse(message, options)).text;
  }

  /** Like `chat`, with the text as it arrives. Leaving the loop aborts the run. */
  streamChat(message: Input, options?: ChatOptions): AsyncIterable<string> {
    return streamText(this.#converse(message, options));
  }

  /** Like `chat`, and gives each event to `listener`. */
  async chatWithEvents(message: Input, listener: Listener, options?: ChatOptions): Promise<string> {
    const run = this.#converse(message, options);
    run.on(listener);
    return expectDone(await run).text;
  }

  /** Takes one turn on a fresh session. */
  run(input: Input, options?: Pick<SendOptions, 'history' | 'signal' | 'useTools'>): Run<Output> {
    return this.#sessions.oneOff().send(input, options);
  }

  /** Continues a turn that is `pending`, in whichever of this agent's sessions it waits. */
  decide(approvalId: string, verdict: Verdict, options?: RunOptions): Run<Output> {
    return this.#sessions.open(sessionOfApproval(approvalId) ?? CONVERSATION_ID).decide(approvalId, verdict, options);
  }

  /** A new session, or the stored one of this id. */
  async session(id: string = randomUUID()): Promise<Session<Output>> {
    if (typeof id !== 'string' || id === '' || id.length > LONGEST_SESSION_ID || !id.isWellFormed()) {
      throw new BehalfError('INVALID_SESSION_ID', `A session id is a string of 1 to ${LONGEST_SESSION_ID} characters.`);
    }
    const session = this.#sessions.open(id);
    await session.inspect();
    return session;
  }

  /** Runs one action through the gate, with no model, and returns what it returned. Throws `RunError` if it did not succeed. */
  async executeAction(name: string, input?: unknown, options?: RunOptions): Promise<unknown> {
    return expectDone(await this.#sessions.oneOff().act(name, input, options)).output;
  }

  /** The agent as a tool with the input `{ prompt }`. It runs as a child of its caller. */
  asTool(options: AsToolOptions = {}): Tool {
    return asTool(this.definition, options);
  }

  getConversationHistory(): Promise<Message[]> {
    return this.#sessions.open(CONVERSATION_ID).history();
  }

  clearConversationHistory(): Promise<void> {
    return this.#sessions.open(CONVERSATION_ID).clear();
  }

  /** Loads now what the first turn would, so that faults show early. It also revives a stopped agent. */
  async start(): Promise<void> {
    await this.#assemble().life.start().catch(failWith('START_FAILED'));
  }

  /** Aborts running work and closes toolsets. Stored sessions and waiting approvals stay. */
  async stop(): Promise<void> {
    // An agent that could never be assembled holds nothing, and stopping it is no error.
    const parts =
      this.#parts ??
      (await Promise.resolve()
        .then(() => this.#assemble())
        .catch(() => undefined));
    await parts?.life.stop().catch(failWith('STOP_FAILED'));
  }

  getHealthState(): HealthState {
    return this.#parts?.life.health ?? 'healthy';
  }

  /** For a subclass: its model, in place of the spec's. */
  protected getLLM(): ModelRef | undefined {
    return undefined;
  }

  /** For a subclass: its roles. With none, those of the spec are played. */
  protected getRoles(): readonly Role[] {
    return [];
  }

  /** For a subclass: its store. */
  protected getMemoryStore(): MemoryStore | undefined {
    return undefined;
  }

  /** For a subclass: how it speaks. */
  protected getCommunication(): Communication | undefined {
    return undefined;
  }

  get #assembly(): Assembly {
    return this.#assemble().assembly;
  }

  get #sessions(): Sessions<Output> {
    return this.#assemble().sessions;
  }

  #assemble(): Parts<Output> {
    if (this.#parts) return this.#parts;
    const { settings, ownStore } = this.#profile.declares
      ? settingsOfClass(
          this,
          { ...this.#given, name: this.#profile.name, description: this.description },
          {
            llm: () => this.getLLM(),
            roles: () => this.getRoles(),
            store: () => this.getMemoryStore(),
            communication: () => this.getCommunication(),
          },
        )
      : { settings: this.#given };
    const assembly = new Assembly(this.id, settings, (listener) => life.onStop(listener));
    const sessions = new Sessions<Output>(
      assembly,
      () => life.enter(),
      (busy, result) => life.onActivity(busy, result),
    );
    const life: Life = new Life(this, assembly, sessions, ownStore);
    assembly.store.attach(this.id, sessions);
    this.#parts = { assembly, sessions, life };
    return this.#parts;
  }

  #converse(message: Input, { useHistory = true, ...options }: ChatOptions = {}): Run<Output> {
    return (useHistory ? this.#sessions.open(CONVERSATION_ID) : this.#sessions.oneOff()).send(message, options);
  }
}

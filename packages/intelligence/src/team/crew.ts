import type { AgentDefinition, MediaPart, Message, RunResult, Spawn } from '@behalf/core';
import { shorten } from '@behalf/core/spi';
import { sections } from '../prompts/sections.js';
import type { Member } from './member.js';
import type { MemberReport } from './report.js';
import { type Limits, Workplace } from './workplace.js';

const INPUT_CHARS = 500;

/** What a team is asked to do. */
export interface Commission {
  readonly task: string;
  readonly spawn: Spawn;
  /** The conversation before the task. */
  readonly history?: readonly Message[];
  /** Images and files that came with the task. */
  readonly attachments?: readonly MediaPart[];
}

/** One turn of one member. */
interface Duty {
  /** With the member's name, it finds the turn again after a pause or a crash. */
  readonly key: string;
  readonly prompt: string;
  /** False for a turn that only talks. */
  readonly tools?: boolean;
}

type Standing = Omit<MemberReport, 'name' | 'role'>;

const withoutTools = (definition: AgentDefinition): AgentDefinition => ({
  ...definition,
  render: async (state) => ({ ...(await definition.render(state)), tools: [] }),
});

function standingAfter(result: RunResult | undefined): Standing {
  if (result?.status === 'done') return { status: 'done', text: result.text, reason: undefined };
  // Only a time limit interrupts a member and leaves its team running.
  if (!result || result.status === 'interrupted') return { status: 'timed-out', reason: 'the time ran out' };
  // A team that falls short has a report, and its text is finished work.
  const partial = result.status === 'incomplete' && result.output !== undefined && result.text && { text: result.text };
  return { status: 'failed', reason: `it failed: ${result.error?.message}`, ...partial };
}

function reminderOf({ receipt }: RunResult): string {
  const calls = receipt.map(
    ({ name, input, outcome }) => `- ${name} ${shorten(JSON.stringify(input), INPUT_CHARS)}: ${outcome}`,
  );
  return calls.length > 0
    ? `You have made these calls already. Repeat none that had an effect.\n${calls.join('\n')}`
    : '';
}

/** Asks members, as children of the team, and keeps how each has fared and what it remembers of this task. */
export class Crew {
  readonly #commission: Commission;
  readonly #workplace: Workplace;
  readonly #standings = new Map<string, Standing>();
  readonly #pasts = new Map<string, { readonly history: readonly Message[]; readonly result: RunResult }>();

  constructor(commission: Commission, limits: Limits) {
    this.#commission = commission;
    this.#workplace = new Workplace(limits);
  }

  /** The member's reply, or nothing if it did not finish. */
  async ask({ name, definition }: Member, { key, prompt, tools = true }: Duty): Promise<string | undefined> {
    const { spawn, attachments = [] } = this.#commission;
    const past = this.#pasts.get(name);
    const history = past?.history ?? this.#commission.history ?? [];
    const text = sections(past && reminderOf(past.result), prompt);
    const asked: Message = {
      role: 'user',
      content: past || attachments.length === 0 ? text : [{ type: 'text', text }, ...attachments],
    };
    const result = await this.#workplace.run((options) =>
      spawn(
        tools ? definition : withoutTools(definition),
        { messages: [asked] },
        { ...options, key: `${key}:${name}`, name, history, scope: tools ? undefined : { actions: [] } },
      ),
    );
    const standing = standingAfter(result);
    this.#note(name, standing);
    if (result) {
      const said: Message = { role: 'assistant', content: result.text.trim() || '(no reply)' };
      this.#pasts.set(name, { history: [...history, asked, said], result });
    }
    return standing.status === 'done' ? standing.text : undefined;
  }

  /** Asks several at once, and gives the replies of those that finished, by name and in the order given. */
  async askAll(members: readonly Member[], duty: Duty): Promise<Map<string, string>> {
    const replies = await Promise.all(members.map((member) => this.ask(member, duty)));
    return new Map(
      members.flatMap(({ name }, index) => (replies[index] === undefined ? [] : [[name, replies[index]]])),
    );
  }

  /** Asks one after another until one finishes. */
  async askAny(members: readonly Member[], duty: (member: Member) => Duty): Promise<[Member, string] | undefined> {
    for (const member of members) {
      const text = await this.ask(member, duty(member));
      if (text !== undefined) return [member, text];
    }
    return undefined;
  }

  skip({ name }: Member, reason: string): void {
    this.#note(name, { status: 'skipped', reason });
  }

  /** Whether a member has yet to fail or be skipped. */
  isSound({ name }: Member): boolean {
    return (this.#standings.get(name)?.status ?? 'done') === 'done';
  }

  reportOn({ name, role }: Member): MemberReport {
    return { name, role, ...(this.#standings.get(name) ?? { status: 'skipped', reason: 'it had nothing to work on' }) };
  }

  #note(name: string, standing: Standing): void {
    this.#standings.set(name, { ...this.#standings.get(name), ...standing });
  }
}

import {
  Agent,
  type AsToolOptions,
  BehalfError,
  type Input,
  type RunOptions,
  type Spawnable,
  type Tool,
} from '@behalf/core';
import { expectDone, withLocalAuthority } from '@behalf/core/spi';
import { sections } from '../prompts/sections.js';
import { lineupOf } from './lineup.js';
import type { TeamRole } from './member.js';
import { rulesOf, type TeamOptions } from './options.js';
import type { TeamReport } from './report.js';
import { type MemberOptions, Roster } from './roster.js';
import { commissionOf, replyOf } from './step.js';
import { TeamBuilder } from './team-builder.js';
import { teamwork } from './teamwork.js';

/** A member that has a life of its own, as a built agent does. */
type Living = Pick<Agent, 'start' | 'stop'>;

const isLiving = (agent: object): agent is Living => 'start' in agent && 'stop' in agent;

/**
 * Agents that work on a task together. A team is itself an agent and its members run as its children, so its scope,
 * budget, approvals, events, receipt and journal cover them all.
 */
export class Team extends Agent<TeamReport> {
  readonly #roster: Roster;
  readonly #living = new Set<Living>();
  readonly #grouped: boolean;

  static builder(): TeamBuilder<Team> {
    return new TeamBuilder((options) => new Team(options));
  }

  /** The agents of a named group as a team. Each run takes those that are in the group then. */
  static ofGroup(group: string, options: TeamOptions = {}): Team {
    return new Team({ ...options, group });
  }

  constructor(options: TeamOptions = {}) {
    const rules = rulesOf(options);
    const roster = new Roster(options.group);
    super(
      withLocalAuthority({
        ...options,
        name: rules.name,
        model: rules.llm,
        systemPrompt: `A team in ${rules.formation} formation.`,
        reasoningStrategy: {
          step: async (context) => replyOf(await teamwork(roster.members(), rules, commissionOf(context))),
          member: (name) => roster.definitionOf(name),
        },
        // The tools that its scope names are its members'.
        relaxed: ['UNUSED_INPUT_RULE'],
      }),
    );
    this.#roster = roster;
    this.#grouped = options.group !== undefined;
  }

  get members(): { readonly name: string; readonly role: TeamRole }[] {
    return this.#roster.members().map(({ name, role }) => ({ name, role }));
  }

  /** Adds an agent, another team, or anything else that can be spawned. */
  addMember(agent: Spawnable, role: TeamRole = 'MEMBER', options: MemberOptions = {}): this {
    this.#roster.addMember(agent, role, options);
    if (isLiving(agent)) this.#living.add(agent);
    return this;
  }

  /** Does a task on a fresh session and returns the answer. Throws `RunError`, with `.result`, unless it is whole. */
  async execute(task: Input, options?: RunOptions): Promise<string> {
    return expectDone(await this.run(task, options)).text;
  }

  /** Checks the team and starts the members that were added, so that faults show early. */
  override async start(): Promise<void> {
    // A group's agents may still be starting.
    if (!this.#grouped) lineupOf(this.name, this.#roster.members());
    await Promise.all([super.start(), ...Array.from(this.#living, (member) => member.start())]);
  }

  /** Aborts running work, and stops the members that were added. */
  override async stop(): Promise<void> {
    await super.stop();
    await Promise.all(Array.from(this.#living, (member) => member.stop()));
  }

  /** The team as a tool with the input `{ prompt }`. A partial answer is a failed call that holds the finished work. */
  override asTool(options?: AsToolOptions): Tool {
    return {
      ...super.asTool(options),
      run: async ({ prompt }: { readonly prompt: string }, { spawn }) => {
        const result = await spawn(this, prompt);
        if (result.error && result.text)
          throw new BehalfError(result.error.code, sections(result.error.message, result.text));
        return expectDone(result).text;
      },
    };
  }
}

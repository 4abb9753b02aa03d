import { type AgentDefinition, AuthorityScope } from '@behalf/core';
import { lowerAutonomy } from '@behalf/core/spi';
import type { AgentFactory, Hooks } from '@behalf/server';
import { requireModel } from '../model/ask-model.js';
import { describeModel } from '../model/model-choice.js';
import type { Flags } from '../program/flags.js';
import { loadHooks } from '../setup/hooks.js';
import { loadOwnAgents, stopOwnAgents } from '../setup/own-agents.js';
import { type Place, withPlace } from '../setup/place.js';
import { paint, stderr } from '../terminal/output.js';

/** An agent that is ready to take turns in the terminal, and its surroundings. */
export interface Stage extends Place {
  readonly flags: Flags;
  readonly agent: AgentDefinition;
  readonly hooks: Hooks | undefined;
}

/** Builds the built-in agent of a command from the server's factory. */
export type BuiltIn = (factory: AgentFactory, place: Place) => Promise<AgentDefinition>;

interface Casting {
  /** Whether a person may be asked to choose a model. */
  readonly mayAsk: boolean;
  readonly builtIn?: BuiltIn;
}

/** Its authority lasts as long as the command that its user started. */
const ofRole =
  (role = 'assistant'): BuiltIn =>
  async (factory) => ({
    ...factory.createAgent(role, role).definition,
    scope: AuthorityScope.unrestricted(),
  });

async function build(builtIn: BuiltIn, place: Place): Promise<AgentDefinition> {
  const { AgentFactory } = await import('@behalf/server');
  return builtIn(new AgentFactory(() => place.models.client, place.workspace), place);
}

async function announceModel({ models, demo }: Place, mayAsk: boolean): Promise<void> {
  const chosen = await requireModel(models, mayAsk);
  if (demo) stderr.line(paint('yellow', demo));
  else if (chosen.why !== 'given' || stderr.isTerminal) stderr.line(paint('dim', `Model: ${describeModel(chosen)}`));
}

/** Sets up the agent that the flags describe, for as long as `work` takes. */
export function withStage(
  flags: Flags,
  { mayAsk, builtIn = ofRole(flags.role) }: Casting,
  work: (stage: Stage) => Promise<number>,
): Promise<number> {
  return withPlace(flags, async (place) => {
    const hooks = await loadHooks(flags, place.workspace);
    const own = await loadOwnAgents(flags, place);
    const [name, mine] = Object.entries(own?.agents ?? {})[0] ?? [];
    try {
      if (own?.useOurModel !== false) await announceModel(place, mayAsk);
      await mine?.start();
      const described = mine?.definition ?? (await build(builtIn, place));
      const given = flags.autonomy ?? 'CAUTIOUS';
      const agent: AgentDefinition = {
        ...described,
        // A generated id would change with each run, and lose the agent's sessions.
        id: name ?? described.id,
        autonomy: () => lowerAutonomy(described.autonomy?.() ?? given, given),
        trackCost: true,
      };
      return await work({ ...place, flags, agent, hooks });
    } finally {
      await Promise.all([hooks?.settled(), stopOwnAgents(own)]);
    }
  });
}

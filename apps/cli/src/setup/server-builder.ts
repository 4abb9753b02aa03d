import type { LLMClient } from '@behalf/core';
import { AgentServer, type AgentServerBuilder } from '@behalf/server';
import { noModel } from '../model/model-choice.js';
import type { Flags } from '../program/flags.js';
import { printRecord } from '../terminal/log.js';
import { stderr } from '../terminal/output.js';
import { hooksFileOf } from './hooks.js';
import type { OwnAgents } from './own-agents.js';
import { existing } from './paths.js';
import type { Place } from './place.js';

/** The built-in roles have a shell, and the scope of a user's own agent does not bind them. */
const offersBuiltIn = ({ builtInAgents = false }: Flags, own: OwnAgents | undefined): boolean => !own || builtInAgents;

/** Whether any agent on offer runs on the command's model. */
export const needsOurModel = (flags: Flags, own: OwnAgents | undefined): boolean =>
  own?.useOurModel || offersBuiltIn(flags, own);

/** All of a server but its listener: what it takes to run turns. The caller handles signals. */
export async function serverBuilder(
  flags: Flags,
  place: Place,
  own: OwnAgents | undefined,
): Promise<AgentServerBuilder> {
  const { workspace, store, models, demo } = place;
  await models.current();
  const supplier = (): LLMClient => {
    if (models.known) return models.client;
    throw noModel();
  };
  const folders = (flags.allowedFolders ?? []).map((folder) => existing('folder', 'The allowed folder', folder));
  const builder = AgentServer.builder()
    .builtInAgents(offersBuiltIn(flags, own))
    .store(store)
    .workspace(workspace)
    .workspaceAllowlist(workspace, folders)
    .allowedModels(flags.allowedModels ?? [])
    .hooks(hooksFileOf(flags) ?? [])
    .handleSignals(false)
    .drainTimeout(flags.drainTimeout ?? '10s')
    .logLevel(flags.logLevel ?? (stderr.isTerminal ? 'warn' : 'info'))
    .logger(printRecord);
  if (needsOurModel(flags, own)) builder.llmClientSupplier(supplier);
  if (own) builder.agents(own.agents);
  // Passages go to the model on every turn, and a user's own agent reads no folder that nobody named for it.
  if (!own || flags.workspace) builder.indexFolders(workspace);
  if (demo) builder.demo(demo);
  if (flags.autonomy) builder.autonomy(flags.autonomy);
  if (flags.maxAutonomy) builder.maxAutonomy(flags.maxAutonomy);
  return builder;
}

import type { Hooks } from '@behalf/server';
import type { Flags } from '../program/flags.js';
import { printRecord } from '../terminal/log.js';
import { existing, workspaceOf } from './paths.js';

export const hooksFileOf = ({ hooks }: Flags): string | undefined => hooks && existing('file', 'The hooks file', hooks);

/** The hooks of --hooks, for turns that run without a server. */
export async function loadHooks(flags: Flags, workspace: string = workspaceOf(flags)): Promise<Hooks | undefined> {
  const file = hooksFileOf(flags);
  if (!file) return undefined;
  const { Hooks, readHooks } = await import('@behalf/server');
  return new Hooks(await readHooks(file), {
    workspace,
    log: (level, event, fields) => printRecord({ time: new Date().toISOString(), level, event, ...fields }),
  });
}

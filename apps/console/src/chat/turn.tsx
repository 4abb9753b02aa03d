import type { Passage } from '@behalf/core';
import type { AgentInfo } from '@behalf/server/client';
import { FileText } from 'lucide-react';
import { memo, type ReactElement, type ReactNode, use } from 'react';
import { labelOf, OpenSource } from '../search/citation.js';
import type { Run } from '../transcript/transcript.js';
import { formatTime } from '../ui/format.js';
import { Parts } from './parts.js';
import { Receipt } from './receipt.js';

/** An agent that was removed, or a team's coordinator, is known only by its id. */
export const agentName = (agents: readonly AgentInfo[], agentId: string): string =>
  agents.find(({ id }) => id === agentId)?.name ?? agentId;

function Sources({ passages }: { readonly passages: readonly Passage[] }): ReactNode {
  const open = use(OpenSource);
  if (passages.length === 0) return null;
  return (
    <ul className="sources" aria-label="Sources that the agent was given">
      {[...new Map(passages.map((passage) => [labelOf(passage), passage]))].map(([label, passage]) => (
        <li key={label}>
          <button type="button" className="chip" onClick={() => open({ passage })}>
            <FileText />
            <span>{label}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

/** Whether the run is going on with nothing on screen to show it. */
function isSilent({ status, parts }: Run): boolean {
  const last = parts.findLast(({ kind }) => kind !== 'sections');
  return status === 'running' && (!last || (last.kind === 'reply' && !last.text && !last.reasoning));
}

interface TurnProps {
  readonly run: Run;
  readonly agents: readonly AgentInfo[];
}

export const Turn = memo(({ run, agents }: TurnProps): ReactElement => {
  const { input, agentId, status, passages, result, startedAt, endedAt } = run;
  const over = status !== 'running' && status !== 'pending';
  return (
    <article className="turn" aria-busy={status === 'running'}>
      {input && (
        <p className="bubble" dir="auto" title={startedAt ? formatTime(startedAt) : undefined}>
          {input}
        </p>
      )}
      <p className="speaker">{agentName(agents, agentId)}</p>
      <Parts run={run} />
      {isSilent(run) && <p className="working pulse">Working</p>}
      {over && <Sources passages={passages} />}
      {over && result && <Receipt result={result} tookMs={startedAt && endedAt && endedAt - startedAt} />}
    </article>
  );
});

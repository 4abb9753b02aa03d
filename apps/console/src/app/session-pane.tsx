import type { Problem } from '@behalf/core';
import type { ServerInfo, SessionState } from '@behalf/server/client';
import { CircleAlert, Hand } from 'lucide-react';
import { type ComponentType, type ReactElement, useCallback, useState } from 'react';
import { AgentsView } from '../agents/agents-view.js';
import { AuditView } from '../audit/audit-view.js';
import { ChatView } from '../chat/chat-view.js';
import type { Connection } from '../connection/connection.js';
import { LiveSession, type ViewProps } from '../connection/live-session.js';
import { useField } from '../connection/store.js';
import { type Citation, OpenSource } from '../search/citation.js';
import { IndexView } from '../search/index-view.js';
import { SourceSheet } from '../search/source-sheet.js';
import { Boundary } from '../ui/boundary.js';
import { Empty, Loading } from '../ui/states.js';
import { useLoaded } from '../ui/use-loaded.js';
import { hrefOf, NEW_SESSION, type Route, type View } from './route.js';

const PANES: Readonly<Record<View, ComponentType<ViewProps>>> = {
  chat: ChatView,
  audit: AuditView,
  index: IndexView,
  agents: AgentsView,
};

/** The space of a session that is still opening, or that cannot be opened. */
const Absent = ({ problem, onRetry }: { readonly problem?: Problem; onRetry(): void }): ReactElement => (
  <div className="scroller centred">
    {problem ? (
      <Empty icon={CircleAlert} title="This session cannot be opened">
        <p>{problem.message}</p>
        {problem.code === 'NOT_FOUND' ? (
          <a className="button" href={NEW_SESSION}>
            Start a new session
          </a>
        ) : (
          <button type="button" className="button" onClick={onRetry}>
            Try again
          </button>
        )}
      </Empty>
    ) : (
      <Loading>Opening the session</Loading>
    )}
  </div>
);

/** A screen reader hears when the agent stops, and not each word as it streams. */
function announcement({ pending, status }: SessionState, session: LiveSession): string {
  if (pending[0]) return `Approval needed for ${pending[0].toolName}.`;
  if (status !== 'idle') return 'Working.';
  return session.store.snapshot().sent > 0 ? 'The turn has ended.' : '';
}

interface OpenProps extends Omit<ViewProps, 'state'> {
  readonly view: View;
  onRetry(): void;
}

function OpenSession({ session, info, view, onRetry }: OpenProps): ReactElement {
  const state = useField(session.store, 'state');
  const problem = useField(session.store, 'problem');
  const [citation, setCitation] = useState<Citation>();
  if (problem || !state) return <Absent problem={problem} onRetry={onRetry} />;
  const Pane = PANES[view];
  return (
    <OpenSource value={setCitation}>
      <p className="unseen" role="status">
        {announcement(state, session)}
      </p>
      {view !== 'chat' && state.pending.length > 0 && (
        <p className="banner warn">
          <Hand /> This session waits for your approval. <a href={hrefOf(session.id)}>Review</a>
        </p>
      )}
      <Boundary key={view}>
        <Pane session={session} state={state} info={info} />
      </Boundary>
      {citation && <SourceSheet session={session} citation={citation} onClose={() => setCitation(undefined)} />}
    </OpenSource>
  );
}

interface SessionPaneProps {
  readonly connection: Connection;
  readonly info: ServerInfo;
  readonly route: Route;
}

/** Opens the session that the address names, or a new one. */
export function SessionPane({ connection, info, route: { sessionId, view } }: SessionPaneProps): ReactElement {
  const open = useCallback(
    async (signal: AbortSignal) => {
      if (sessionId !== undefined) return LiveSession.open(connection, sessionId, signal);
      const id = await connection.emptySession();
      if (!signal.aborted) location.replace(hrefOf(id));
      return undefined;
    },
    [connection, sessionId],
  );
  const { value: session, problem, loading, reload } = useLoaded(open);
  if (!session || loading) return <Absent problem={problem} onRetry={reload} />;
  return <OpenSession session={session} info={info} view={view} onRetry={reload} />;
}

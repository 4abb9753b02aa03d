import type { AgentInfo } from '@behalf/server/client';
import { ArrowDown } from 'lucide-react';
import { type ReactElement, useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { LiveSession } from '../connection/live-session.js';
import { useField } from '../connection/store.js';
import { IconButton } from '../ui/buttons.js';
import { Earlier } from './earlier.js';
import { Lookout, Pages } from './pages.js';

const NEAR_END_PX = 48;

/** Keeps a scroller at its end as it grows, until the reader scrolls up or unfolds something. */
function useFollowing(scroller: HTMLElement | null): { readonly away: boolean; follow(): void } {
  const following = useRef(true);
  const [away, setAway] = useState(false);
  useLayoutEffect(() => {
    if (!scroller) return undefined;
    const stop = new AbortController();
    const gap = (): number => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
    let top = scroller.scrollTop;
    const onScroll = (): void => {
      // Content that shrinks also moves the scroller up, but leaves it at the end.
      if (scroller.scrollTop < top && gap() > 2) following.current = false;
      else if (gap() < NEAR_END_PX) following.current = true;
      top = scroller.scrollTop;
      setAway(!following.current && gap() > NEAR_END_PX);
    };
    const onClick = ({ target }: Event): void => {
      if (target instanceof Element && target.closest('[aria-expanded=false]')) following.current = false;
    };
    const observer = new ResizeObserver(() => {
      if (following.current) scroller.scrollTop = scroller.scrollHeight;
      onScroll();
    });
    for (const element of [scroller, ...scroller.children]) observer.observe(element);
    scroller.addEventListener('scroll', onScroll, { signal: stop.signal, passive: true });
    scroller.addEventListener('click', onClick, { signal: stop.signal });
    return () => {
      observer.disconnect();
      stop.abort();
    };
  }, [scroller]);
  const follow = useCallback(() => {
    following.current = true;
    scroller?.scrollTo({ top: scroller.scrollHeight });
  }, [scroller]);
  return { away, follow };
}

interface ConversationProps {
  readonly session: LiveSession;
  readonly agents: readonly AgentInfo[];
}

/** The scrolling transcript. Of the whole console, only this is drawn again for a delta. */
export function Conversation({ session, agents }: ConversationProps): ReactElement {
  const transcript = useField(session.store, 'transcript');
  const outgoing = useField(session.store, 'outgoing');
  const sent = useField(session.store, 'sent');
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const lookout = useMemo(() => (scroller ? new Lookout(scroller) : undefined), [scroller]);
  const { away, follow } = useFollowing(scroller);
  const queued = transcript.recent.at(-1)?.status === 'running';
  useEffect(() => {
    if (sent > 0) follow();
  }, [sent, follow]);
  return (
    <div className="conversation">
      <section ref={setScroller} className="scroller" aria-label="Conversation" tabIndex={0}>
        <div className="column">
          {session.hasEarlier && lookout && <Earlier session={session} agents={agents} lookout={lookout} />}
          <Pages transcript={transcript} agents={agents} lookout={lookout} />
          {outgoing.map(({ id, text }) => (
            <div key={id} className="turn">
              <p className="bubble" dir="auto">
                {text}
              </p>
              <p className="working pulse">{queued ? 'Queued' : 'Sending'}</p>
            </div>
          ))}
        </div>
      </section>
      {away && <IconButton className="jump" icon={ArrowDown} label="Go to the latest" onClick={follow} />}
    </div>
  );
}

import type { AgentInfo } from '@behalf/server/client';
import { type ReactElement, useEffect, useEffectEvent, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { LiveSession } from '../connection/live-session.js';
import type { Transcript } from '../transcript/transcript.js';
import { Failure, Loading } from '../ui/states.js';
import { useAction } from '../ui/use-action.js';
import { type Lookout, Pages } from './pages.js';

interface EarlierProps {
  readonly session: LiveSession;
  readonly agents: readonly AgentInfo[];
  readonly lookout: Lookout;
}

/** The turns above those that a session opened with. They are read when the reader nears them, who stays in place. */
export function Earlier({ session, agents, lookout }: EarlierProps): ReactElement {
  const place = useRef<HTMLDivElement>(null);
  const [transcript, setTranscript] = useState<Transcript>();
  const { busy, error, run } = useAction();
  async function read(): Promise<void> {
    const earlier = await session.readEarlier();
    const { scroller } = lookout;
    const fromEnd = scroller.scrollHeight - scroller.scrollTop;
    flushSync(() => setTranscript(earlier));
    scroller.scrollTop = scroller.scrollHeight - fromEnd;
  }
  const onNear = useEffectEvent(() => busy || run(read));
  useEffect(() => {
    if (transcript || !place.current) return undefined;
    return lookout.watch(place.current, ({ isIntersecting }) => isIntersecting && onNear());
  }, [lookout, transcript]);
  if (transcript) return <Pages transcript={transcript} agents={agents} lookout={lookout} />;
  return (
    <div ref={place} className="turn">
      {error ? <Failure>{error}</Failure> : <Loading>Reading the earlier turns</Loading>}
    </div>
  );
}

import type { AgentInfo } from '@behalf/server/client';
import { memo, type ReactElement, startTransition, useEffect, useRef, useState } from 'react';
import type { Page, Transcript } from '../transcript/transcript.js';
import { Turn } from './turn.js';

const GUESSED_TURN_PX = 300;
/** The last pages are always drawn, so that following a reply never waits for one. */
const PINNED_PAGES = 2;
const PAGES_IN_VOLUME = 32;

/** Tells elements when they come within two screens of the scroller's view, and when they leave. */
export class Lookout {
  readonly scroller: Element;
  readonly #listeners = new Map<Element, (entry: IntersectionObserverEntry) => void>();
  readonly #observer: IntersectionObserver;

  constructor(scroller: Element) {
    this.scroller = scroller;
    const tell = (entries: IntersectionObserverEntry[]): void => {
      for (const entry of entries) this.#listeners.get(entry.target)?.(entry);
    };
    this.#observer = new IntersectionObserver(tell, { root: scroller, rootMargin: '200% 0px' });
  }

  watch(element: Element, listener: (entry: IntersectionObserverEntry) => void): () => void {
    this.#listeners.set(element, listener);
    this.#observer.observe(element);
    return () => {
      this.#listeners.delete(element);
      this.#observer.unobserve(element);
    };
  }
}

interface Shared {
  readonly agents: readonly AgentInfo[];
  readonly lookout: Lookout | undefined;
}

interface PageProps extends Shared {
  readonly page: Page;
  readonly pinned: boolean;
}

/** Far from view, a page is an empty box of the height that it last had. */
const PageView = memo(({ page, pinned, agents, lookout }: PageProps): ReactElement => {
  const ref = useRef<HTMLDivElement>(null);
  const [vacantHeight, setVacantHeight] = useState(pinned ? undefined : page.length * GUESSED_TURN_PX);
  useEffect(() => {
    if (pinned || !ref.current) return undefined;
    return lookout?.watch(ref.current, ({ isIntersecting, boundingClientRect, target }) => {
      const wanted = isIntersecting || target.matches(':focus-within');
      startTransition(() => setVacantHeight(wanted ? undefined : boundingClientRect.height));
    });
  }, [lookout, pinned]);
  return (
    <div ref={ref} style={{ height: vacantHeight }}>
      {vacantHeight === undefined && page.map((run, index) => <Turn key={index} run={run} agents={agents} />)}
    </div>
  );
});

interface VolumeProps extends Shared {
  readonly earlier: readonly Page[];
  /** Only the last volume has it, so that a delta passes the others by. */
  readonly recent: Page | undefined;
  readonly first: number;
}

const Volume = memo(({ earlier, recent, first, ...shared }: VolumeProps): ReactElement => {
  const pages = [...earlier.slice(first, first + PAGES_IN_VOLUME), ...(recent ? [recent] : [])];
  return (
    <div>
      {pages.map((page, index) => (
        <PageView key={index} page={page} pinned={first + index > earlier.length - PINNED_PAGES} {...shared} />
      ))}
    </div>
  );
});

/** A whole transcript, of which only the part near the view is drawn. */
export function Pages({ transcript, ...shared }: Shared & { readonly transcript: Transcript }): ReactElement[] {
  const { earlier, recent } = transcript;
  const last = Math.floor(earlier.length / PAGES_IN_VOLUME);
  return Array.from({ length: last + 1 }, (_, index) => (
    <Volume
      key={index}
      earlier={earlier}
      recent={index === last ? recent : undefined}
      first={index * PAGES_IN_VOLUME}
      {...shared}
    />
  ));
}

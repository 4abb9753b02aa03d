import { Bot, Play, Plug, Search } from 'lucide-react';
import type { ReactElement } from 'react';
import { ModelChoice } from '../app/model-choice.js';
import { hrefOf } from '../app/route.js';
import type { ViewProps } from '../connection/live-session.js';
import { baseName } from '../ui/format.js';
import { Empty, Failure } from '../ui/states.js';
import { useAction } from '../ui/use-action.js';

const OPENERS = ['Give me a tour of this folder', 'What changed recently?', 'Find the open to-dos'];
const DEMO_OPENER = 'Make a to-do list from my notes';

/** What an empty session shows. */
export function Welcome({ session, state, info }: ViewProps): ReactElement {
  const { error, run } = useAction();
  const agent = state.agents.find(({ id }) => id === state.activeAgentId);
  // A host's own agent may bring its model, and may have nothing to do with the folder.
  if (agent?.served) {
    return (
      <Empty icon={Bot} title={`Talk to ${agent.name}`}>
        <p>You decide what runs unasked, and every action is recorded.</p>
        {info.modelProblem && (
          <>
            <p>Unless {agent.name} brings a model of its own, it needs one first.</p>
            <ModelChoice connection={session.connection} info={info} />
          </>
        )}
      </Empty>
    );
  }
  if (info.model === null && !agent?.model) {
    return (
      <Empty icon={Plug} title="Connect a model to chat">
        <ModelChoice connection={session.connection} info={info} />
        {info.search && (
          <a className="button" href={hrefOf(session.id, 'index')}>
            <Search /> Search already works
          </a>
        )}
      </Empty>
    );
  }
  const ask = (text: string): unknown => run(() => session.send(text));
  return (
    <div className="empty welcome">
      <img src="icon.svg" alt="" width={44} height={44} />
      <h2>{info.demo ? 'See an agent ask before it acts' : 'What can I do on your behalf?'}</h2>
      {info.demo ? (
        <>
          <ol>
            <li>It reads a file, which needs no approval.</li>
            <li>It asks to write another, and you see the diff.</li>
            <li>You check what happened in the receipt and under Audit.</li>
          </ol>
          <button type="button" className="button primary" onClick={() => ask(DEMO_OPENER)}>
            <Play /> Start the demo
          </button>
        </>
      ) : (
        <>
          <p>
            Working in <b>{baseName(state.workspace)}</b>. You decide what runs unasked, and every action is recorded.
          </p>
          <div className="openers">
            {OPENERS.map((text) => (
              <button key={text} type="button" className="button" onClick={() => ask(text)}>
                {text}
              </button>
            ))}
          </div>
        </>
      )}
      <Failure>{error}</Failure>
    </div>
  );
}

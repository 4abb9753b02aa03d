import { Bot, Brain } from 'lucide-react';
import { memo, type ReactElement, type ReactNode, useMemo } from 'react';
import { CallCard } from '../calls/call-card.js';
import { Status } from '../calls/status.js';
import { LOOKS } from '../calls/wording.js';
import { Markdown } from '../markdown/markdown.js';
import { Retrieved } from '../search/citation.js';
import { planOf } from '../team/plan.js';
import { PlanCard, stateOfChild } from '../team/plan-card.js';
import type { Call, Child, Part, Reply, Run } from '../transcript/transcript.js';
import { Verbatim } from '../ui/exact.js';
import { Fold } from '../ui/fold.js';
import { counted } from '../ui/format.js';
import { Notice } from '../ui/states.js';

const ReplyView = memo(({ reply: { text, reasoning, open } }: { readonly reply: Reply }): ReactElement => {
  const thinking = open && text === '';
  const summary = (
    <>
      <Brain /> <span className={thinking ? 'pulse' : undefined}>{thinking ? 'Thinking' : 'Reasoning'}</span>
    </>
  );
  return (
    <>
      {reasoning && (
        <Fold className="quiet reasoning" summary={summary}>
          <Markdown text={reasoning} growing={thinking} />
        </Fold>
      )}
      {text && <Markdown text={text} growing={open} />}
    </>
  );
});

const ChildView = memo(({ child }: { readonly child: Child }): ReactElement => {
  const { path, run } = child;
  const state = stateOfChild(child);
  const calls = run.parts.filter(({ kind }) => kind === 'call').length;
  const said = run.parts.findLast((part): part is Reply => part.kind === 'reply' && part.text !== '')?.text ?? '';
  const summary = (
    <>
      <Bot />
      <span className="call-name said">
        <b>{path.join(' › ')}</b> {state === 'running' ? said.slice(-70) : said.slice(0, 200)}
      </span>
      {calls > 0 && <span className="took">{counted(calls, 'call')}</span>}
      <Status of={state} />
    </>
  );
  return (
    <div className={`call ${LOOKS[state].tone}`}>
      <Fold className="card child" summary={summary}>
        <Fold summary="What it was asked">
          <Verbatim text={run.input} />
        </Fold>
        <Parts run={run} />
      </Fold>
    </div>
  );
});

function CallView({ call, parts }: { readonly call: Call; readonly parts: readonly Part[] }): ReactElement {
  const { toolName, input } = call;
  const plan = useMemo(() => planOf({ toolName, input }), [toolName, input]);
  if (!plan) return <CallCard call={call} />;
  return <PlanCard call={call} plan={plan} members={parts.filter((part) => part.kind === 'child')} />;
}

function drawPart(part: Part, key: number, parts: readonly Part[]): ReactNode {
  switch (part.kind) {
    case 'reply':
      return <ReplyView key={key} reply={part} />;
    case 'call':
      return <CallView key={key} call={part} parts={parts} />;
    case 'child':
      return <ChildView key={key} child={part} />;
    case 'sections':
      return part.texts.map(([id, text]) => (
        <div key={`${key} ${id}`} className="section" role="note">
          <Markdown text={text} />
        </div>
      ));
    case 'note':
      return part.topic === 'steered' ? (
        <p key={key} className="bubble">
          {part.text}
        </p>
      ) : (
        <Notice key={key} tone={part.topic === 'warning' ? 'warn' : 'plain'}>
          {part.text}
        </Notice>
      );
  }
}

function Ending({ run: { status, result } }: { readonly run: Run }): ReactNode {
  if (status === 'interrupted') return <Notice tone="plain">Stopped before it finished.</Notice>;
  return <Notice tone={status === 'error' ? 'bad' : 'warn'}>{result?.error?.message}</Notice>;
}

/** What an agent said and did in a run, in order. */
export function Parts({ run }: { readonly run: Run }): ReactElement {
  return (
    <Retrieved value={run.passages}>
      {run.parts.map(drawPart)}
      <Ending run={run} />
    </Retrieved>
  );
}

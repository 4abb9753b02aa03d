import type { EventOf, SessionEvent } from '@behalf/server/client';
import type { Call, Note, Part, Reply, Run, Sections, Transcript } from './transcript.js';

const TURNS_IN_PAGE = 4;
const BLANK: Reply = { kind: 'reply', text: '', reasoning: '', open: true };

export const beginsTurn = (event: SessionEvent): event is EventOf<'run-start'> & { readonly resumed: false } =>
  event.type === 'run-start' && !event.resumed;

/** The transcript after one more event. Events before the first turn's start are left out. What did not change keeps its identity. */
export function reduce(transcript: Transcript, event: SessionEvent): Transcript {
  const { earlier, recent } = transcript;
  const last = recent.at(-1);
  if (beginsTurn(event)) {
    const closed = last && isOpen(last) ? recent.with(-1, cutShort(last)) : recent;
    return closed.length < TURNS_IN_PAGE
      ? { earlier, recent: [...closed, begin(event)] }
      : { earlier: [...earlier, closed], recent: [begin(event)] };
  }
  // A run that stored nothing ends without having begun, and its end is not the last turn's.
  if (!last || (event.type === 'run-end' && event.seq === undefined && last.status !== 'running')) return transcript;
  const next = event.thread === undefined ? apply(last, event) : applyToChild(last, event.thread, event);
  return next === last ? transcript : { earlier, recent: recent.with(-1, next) };
}

const isOpen = ({ status }: Run): boolean => status === 'running' || status === 'pending';

function begin({ agentId, input, at }: EventOf<'run-start' | 'child-start'>): Run {
  return { agentId, input, status: 'running', parts: [], passages: [], startedAt: at };
}

const cutShort = (run: Run): Run => ({ ...run, status: 'interrupted', parts: run.parts.map(closePart) });

/** Nothing is left spinning in a run that is over. A call that began and has no end may have taken effect. */
function closePart(part: Part): Part {
  switch (part.kind) {
    case 'reply':
      return part.open ? { ...part, open: false } : part;
    case 'call':
      if (part.endedAt !== undefined) return part;
      return { ...part, state: part.startedAt === undefined ? 'not-run' : 'unknown' };
    case 'child':
      return isOpen(part.run) ? { ...part, run: cutShort(part.run) } : part;
    case 'note':
    case 'sections':
      return part;
  }
}

function applyToChild(run: Run, thread: string, event: SessionEvent): Run {
  if (event.type === 'child-start')
    return add(run, { kind: 'child', thread, path: event.path ?? [event.agentId], run: begin(event) });
  const index = run.parts.findLastIndex((part) => part.kind === 'child' && part.thread === thread);
  const child = run.parts[index];
  if (child?.kind !== 'child') return run;
  return { ...run, parts: run.parts.with(index, { ...child, run: apply(child.run, event) }) };
}

function apply(run: Run, event: SessionEvent): Run {
  switch (event.type) {
    case 'run-start':
      return { ...run, status: 'running', result: undefined };
    case 'step-start':
    case 'attempt-reset':
      return withReply({ ...run, status: 'running' }, () => BLANK);
    case 'text-delta':
      return withReply(run, (reply) => ({ ...reply, text: reply.text + event.text }));
    case 'reasoning-delta':
      return withReply(run, (reply) => ({ ...reply, reasoning: reply.reasoning + event.text }));
    case 'reply':
      return add(
        withReply(run, () => ({ kind: 'reply', text: event.text, reasoning: event.reasoning, open: false })),
        ...event.calls.map((call): Call => ({ kind: 'call', state: 'queued', ...call })),
      );
    case 'approval-required':
      return withCall(run, event, { state: 'waiting', request: event, verdict: undefined });
    case 'approval-decided':
      return withCall(run, event, { state: event.approved ? 'queued' : 'denied', verdict: event });
    case 'tool-call-start':
      return withCall({ ...run, status: 'running' }, event, { state: 'running', startedAt: event.at });
    case 'tool-call-end':
      return withCall(run, event, { state: event.outcome, result: event.result, endedAt: event.at ?? 0 });
    case 'knowledge':
      return { ...run, passages: [...run.passages, ...event.passages] };
    case 'compaction':
      return note(run, 'compaction', compactionText(event));
    case 'state-changed':
      return withSections(run, event.values.sections);
    case 'steered':
      return note(run, 'steered', event.text);
    case 'warning':
      return note(run, 'warning', event.message);
    case 'run-end':
    case 'child-end':
      return end(run, event);
    default:
      // An `error` comes again in the run's result, and a newer server may send what this page does not know.
      return run;
  }
}

const add = (run: Run, ...parts: Part[]): Run => ({ ...run, parts: [...run.parts, ...parts] });
const note = (run: Run, topic: Note['topic'], text: string): Run => add(run, { kind: 'note', topic, text });

function compactionText({ reason, dropped, summary }: EventOf<'compaction'>): string {
  if (reason === 'clear') return 'The conversation was cleared. The model no longer sees what is above.';
  if (dropped === 0) return 'Long results were shortened to fit the model’s context.';
  return `${dropped} earlier messages were ${summary ? 'summarised' : 'dropped'} to fit the model’s context.`;
}

/** Any agent may have a session value of this name, so only an object of texts counts. */
function withSections(run: Run, value: unknown): Run {
  if (typeof value !== 'object' || value === null) return run;
  const texts = Object.entries(value).filter(([, text]) => typeof text === 'string');
  const sections: Sections = { kind: 'sections', texts };
  const index = run.parts.findIndex(({ kind }) => kind === 'sections');
  return index < 0 ? add(run, sections) : { ...run, parts: run.parts.with(index, sections) };
}

function withReply(run: Run, change: (reply: Reply) => Reply): Run {
  const index = run.parts.findLastIndex(({ kind }) => kind === 'reply');
  const reply = run.parts[index];
  if (reply?.kind !== 'reply' || !reply.open) return add(run, change(BLANK));
  return { ...run, parts: run.parts.with(index, change(reply)) };
}

type CallEvent = EventOf<'approval-required' | 'approval-decided' | 'tool-call-start' | 'tool-call-end'>;

/** Later events carry the input that is really used, which middleware may have changed. */
function withCall(run: Run, event: CallEvent, change: Partial<Call> & Pick<Call, 'state'>): Run {
  const { callId } = event;
  const named = 'toolName' in event ? { toolName: event.toolName, input: event.input } : undefined;
  const index = run.parts.findLastIndex((part) => part.kind === 'call' && part.callId === callId);
  const call = run.parts[index];
  if (call?.kind === 'call') return { ...run, parts: run.parts.with(index, { ...call, ...named, ...change }) };
  return named ? add(run, { kind: 'call', callId, ...named, ...change }) : run;
}

function end(run: Run, { result, at }: EventOf<'run-end' | 'child-end'>): Run {
  const ended = { ...run, status: result.status, result, endedAt: at };
  if (result.status === 'pending') return ended;
  // Deltas are not stored, so after a reload the result alone has what had streamed of a stopped reply.
  const said = run.parts.findLast((part): part is Reply => part.kind === 'reply' && !part.open)?.text;
  const isNew = result.text !== '' && result.text !== said;
  const whole = isNew ? withReply(ended, (reply) => ({ ...reply, text: result.text })) : ended;
  return { ...whole, parts: whole.parts.map(closePart) };
}

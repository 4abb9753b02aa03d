import { createParser } from 'eventsource-parser';
import { BehalfError, messageOf } from '../errors/behalf-error.js';
import { classify } from './classify.js';
import type { Dialect, Draft, ReplyReader } from './dialect.js';
import type { Endpoint } from './endpoint.js';
import type { BodyReader } from './exchange.js';

/** Splits text into lines without looking at any character twice. */
function lineSplitter(onLine: (line: string) => void): (text: string) => void {
  let open = '';
  return (text) => {
    let start = 0;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
      onLine(open + text.slice(start, end));
      open = '';
      start = end + 1;
    }
    open += text.slice(start);
  };
}

/** Parses JSON from an endpoint, and throws the error that it carries, if any. */
export function parseReply<Body>(endpoint: Endpoint, json: string): Body {
  try {
    const body = JSON.parse(json);
    if (body.error) throw classify(endpoint, { body });
    return body;
  } catch (error) {
    if (BehalfError.is(error)) throw error;
    if (/^\s*</.test(json)) throw endpoint.error('MODEL_NOT_FOUND', 'answered with a web page');
    throw endpoint.error('STREAM_LOST', 'sent a reply that is cut off or is not JSON');
  }
}

/** Reads a response in the form that it turns out to have, whatever was asked for: a stream, or one JSON object. */
export function replyStream<Event, Whole>(
  endpoint: Endpoint,
  dialect: Pick<Dialect<object, Event, Whole>, 'framing' | 'lostStreamAdvice'>,
  reader: ReplyReader<Event, Whole>,
): BodyReader<Draft> {
  let held = '';
  let form: 'unknown' | 'whole' | 'stream' = 'unknown';
  let ended = false;

  const onData = (data: string): void => {
    if (ended || !/\S/.test(data)) return;
    ended = data.startsWith('[DONE]') || reader.event(parseReply(endpoint, data));
  };
  const split =
    dialect.framing === 'sse' ? createParser({ onEvent: ({ data }) => onData(data) }).feed : lineSplitter(onData);

  /** Each line of NDJSON is an object, so JSON whose first line does not close one is spread over several. */
  const formOf = (text: string): typeof form => {
    if (dialect.framing === 'sse') return held === '' ? 'unknown' : /^[{<]/.test(held) ? 'whole' : 'stream';
    if (held === '' || !text.includes('\n') || !held.includes('\n')) return 'unknown';
    return /}\s*$/.test(held.slice(0, held.indexOf('\n'))) ? 'stream' : 'whole';
  };

  const guarded =
    <Input, Result>(read: (input: Input) => Result) =>
    (input: Input): Result => {
      try {
        return read(input);
      } catch (error) {
        throw BehalfError.is(error)
          ? error
          : endpoint.error('STREAM_LOST', 'sent a reply of an unknown shape', messageOf(error));
      }
    };

  return {
    feed: guarded((text: string) => {
      if (form === 'stream') split(text);
      else held = held ? held + text : text.trimStart();
      if (form !== 'unknown') return ended;
      form = formOf(text);
      if (form !== 'stream') return ended;
      split(held);
      held = '';
      return ended;
    }),
    end: guarded<void, Draft>(() => {
      if (form === 'stream') split('\n\n');
      else reader.whole(parseReply(endpoint, held));
      const draft = reader.draft();
      if (draft) return draft;
      const advice = form === 'stream' && dialect.lostStreamAdvice ? `. ${dialect.lostStreamAdvice}` : '';
      throw endpoint.error('STREAM_LOST', `ended its response before the reply was complete${advice}`);
    }),
  };
}

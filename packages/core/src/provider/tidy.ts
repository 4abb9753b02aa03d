import { warnOnce } from '../errors/logger.js';
import type { MediaPart, Message, Part, TextPart } from '../messages/message.js';
import { holdsText } from '../messages/size.js';
import { isLink } from './parts.js';

/** What decides the form in which a message is sent. */
interface Recipient {
  readonly id: string;
  /** Reasoning and `native` data from any other origin are left out. */
  readonly origin: string | undefined;
  accepts(media: MediaPart): boolean;
}

const isBlank = (text: string): boolean => !/\S/.test(text);

/** A model can invent a name that providers refuse to be sent back. */
const safeName = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';

function readable(given: MediaPart, recipient: Recipient): MediaPart | TextPart {
  const mediaType = given.mediaType.toLowerCase().replace(/;.*/, '').replace('image/jpg', 'image/jpeg');
  const data = given.data.replace(/^data:[^,]*;base64,/, '');
  const media: MediaPart = { ...given, type: mediaType.startsWith('image/') ? 'image' : 'file', mediaType, data };
  const label = JSON.stringify(media.name ?? media.mediaType);
  if (holdsText(media) && !isLink(media)) {
    return {
      type: 'text',
      text: `<file name=${label}>\n${new TextDecoder().decode(Buffer.from(media.data, 'base64'))}\n</file>`,
    };
  }
  if (recipient.accepts(media)) return media;
  // An error here would recur on every later turn of the session.
  const kind = `${media.mediaType}${isLink(media) ? ' by URL' : ''}`;
  warnOnce({
    code: 'MEDIA_NOT_SUPPORTED',
    message: `${recipient.id} cannot read ${kind}. The model is told that it was left out.`,
  });
  return {
    type: 'text',
    text: `[The attachment ${label} was left out, because you cannot read ${kind}. Say so if it matters.]`,
  };
}

function tidyContent(part: TextPart | MediaPart, recipient: Recipient): (TextPart | MediaPart)[] {
  if (part.type !== 'text') return [readable(part, recipient)];
  if (isBlank(part.text)) return [];
  return [part.native && part.native.origin !== recipient.origin ? { type: 'text', text: part.text } : part];
}

function tidyPart(part: Part, recipient: Recipient): Part[] {
  switch (part.type) {
    case 'reasoning':
      return part.native && part.native.origin === recipient.origin ? [part] : [];
    case 'tool-call':
      return [
        {
          ...part,
          name: safeName(part.name),
          native: part.native?.origin === recipient.origin ? part.native : undefined,
        },
      ];
    case 'tool-result': {
      const given = part.content;
      const content = typeof given === 'string' ? given : given.flatMap((each) => tidyContent(each, recipient));
      const empty = typeof content === 'string' ? isBlank(content) : content.length === 0;
      return [{ ...part, name: safeName(part.name), content: empty ? '(no output)' : content }];
    }
    default:
      return tidyContent(part, recipient);
  }
}

/** Providers take images and files only from the user and in results. */
const named = (part: Part): Part =>
  part.type === 'image' || part.type === 'file'
    ? { type: 'text', text: `[The attachment ${JSON.stringify(part.name ?? part.mediaType)} was left out.]` }
    : part;

/** A message without what providers refuse, or nothing where that leaves nothing worth sending. */
export function tidy(message: Message, recipient: Recipient): Message | undefined {
  const { role, content } = message;
  if (typeof content === 'string') {
    // Providers take a tool message only as the result of a call.
    if (!isBlank(content)) return role === 'tool' ? { role: 'user', content } : message;
  } else {
    const parts = content
      .flatMap((part) => tidyPart(part, recipient))
      .map((part) => (role === 'user' ? part : named(part)));
    if (parts.some((part) => part.type !== 'reasoning')) return { role, content: parts };
  }
  // Without it, the history would end on the model's own words, which providers take as text to continue.
  return role === 'user' ? { role, content: '(empty message)' } : undefined;
}

import type { WithChildren } from '../element/element.js';
import { KNOBS_TAG, type Markup, type Part, SECTION_TAG } from './parts.js';

type PlainTag =
  | `h${1 | 2 | 3 | 4 | 5 | 6}`
  | ('p' | 'blockquote' | 'ul' | 'li' | 'strong' | 'b' | 'em' | 'i' | 'code')
  | ('table' | 'thead' | 'tbody' | 'tr' | 'th' | 'td');

/** The lower-case elements, which render to Markdown. */
export type TextElements = {
  [Tag in keyof TextProps]: TextProps[Tag] & { readonly key?: string | number };
};

interface TextProps extends Record<PlainTag, WithChildren> {
  a: WithChildren & { readonly href: string };
  ol: WithChildren & { readonly start?: number };
  pre: WithChildren & { readonly lang?: string };
  br: { readonly children?: never };
  hr: { readonly children?: never };
}

/** What a page needs from outside the tree, and where it leaves the user's sections. */
interface Page {
  /** The description of the knobs, the first time that it is asked for. */
  knobs(): string;
  toUser(id: string, text: string): void;
}

interface Rule {
  /** Whether it runs on in the line. Anything else is a block. */
  readonly inline?: boolean;
  write(markup: Markup, page: Page): string;
}

/** The parts as Markdown, with `gap` between blocks. */
export function markdownOf(parts: readonly Part[], page: Page, gap = '\n\n'): string {
  let done = '';
  let line = '';
  // Kept piece by piece, because a search of the joined line would copy it.
  let blank = true;
  const extend = (text: string): void => {
    line += text;
    blank &&= text.trim() === '';
  };
  const close = (block: string): void => {
    if (block !== '') done = done === '' ? block : done + gap + block;
  };
  const closeLine = (): void => {
    if (!blank) close(line);
    line = '';
    blank = true;
  };
  const visit = (list: readonly Part[]): void => {
    for (const part of list) {
      if (typeof part === 'string') extend(part);
      else if (Array.isArray(part)) visit(part);
      else if (part.kind === 'markup') {
        const rule = RULES.get(part.tag);
        const text = rule?.write(part, page) ?? '';
        if (rule?.inline) extend(text);
        else {
          closeLine();
          close(text);
        }
      }
    }
  };
  visit(parts);
  closeLine();
  return done;
}

const inner = ({ parts }: Markup, page: Page): string => markdownOf(parts, page);

const oneLine = (text: string): string => (/[\r\n]/.test(text) ? text.replace(/\s+/g, ' ') : text).trim();

/** The children that say something, with those of async components in their places. */
function itemsOf(parts: readonly Part[], items: (string | Markup)[] = []): (string | Markup)[] {
  for (const part of parts) {
    if (typeof part === 'string') {
      if (part.trim()) items.push(part);
    } else if (Array.isArray(part)) itemsOf(part, items);
    else if (part.kind === 'markup') items.push(part);
  }
  return items;
}

/** The text of the parts exactly, with no markup. */
function literal(parts: readonly Part[], page: Page): string {
  const pieces = parts.map((part) => {
    if (typeof part === 'string') return part;
    if (Array.isArray(part)) return literal(part, page);
    if (part.kind !== 'markup') return '';
    return part.tag === 'code'
      ? literal(part.parts, page)
      : markdownOf([part], page) || (part.tag === 'br' ? '\n' : '');
  });
  return pieces.join('');
}

/** More backticks than the text has in a row, so that it cannot end its own quotation. */
const fenceFor = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

function code({ parts }: Markup, page: Page): string {
  const text = literal(parts, page).replace(/\r\n?|\n/g, ' ');
  const fence = fenceFor(text, 1);
  return text && (fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence);
}

function pre({ parts, props }: Markup, page: Page): string {
  const text = literal(parts, page).replace(/\r?\n$/, '');
  const fence = fenceFor(text, 3);
  return `${fence}${props.lang?.replace(/[\s`]/g, '') ?? ''}\n${text}\n${fence}`;
}

function list({ tag, parts, props }: Markup, page: Page): string {
  const items = itemsOf(parts)
    .map((item) => markdownOf([item], page))
    .filter(Boolean);
  const lines = items.map((item, index) => {
    const marker = tag === 'ol' ? `${(props.start ?? 1) + index}. ` : '- ';
    return marker + (item.includes('\n') ? item.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`) : item);
  });
  return lines.join('\n');
}

function rowsOf(parts: readonly Part[], page: Page): string[][] {
  const cell = (part: Part): string => oneLine(markdownOf([part], page)).replace(/(?<!\\)(\\*)\|/g, '$1$1\\|');
  return itemsOf(parts).flatMap((row) => {
    if (typeof row !== 'string' && (row.tag === 'thead' || row.tag === 'tbody')) return rowsOf(row.parts, page);
    return [(typeof row !== 'string' && row.tag === 'tr' ? itemsOf(row.parts) : [row]).map(cell)];
  });
}

function table({ parts }: Markup, page: Page): string {
  const [head, ...body] = rowsOf(parts, page);
  return head ? [head, head.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n') : '';
}

/** Markdown allows no space just inside a mark, so one that stands there moves outside. */
function marked(text: string, mark: (words: string) => string): string {
  return (text === text.trimStart() ? '' : ' ') + mark(oneLine(text)) + (text === text.trimEnd() ? '' : ' ');
}

function link(markup: Markup, page: Page): string {
  const href = String(markup.props.href).replace(/[\s()<>]/g, (each) =>
    each === '(' ? '%28' : each === ')' ? '%29' : encodeURIComponent(each),
  );
  return marked(inner(markup, page) || href, (words) => `[${words.replace(/[[\]]/g, '\\$&')}](${href})`);
}

function section(markup: Markup, page: Page): string {
  const { id, title, audience = 'model' } = markup.props;
  const text = inner(markup, page);
  if (text && audience !== 'model') page.toUser(id ?? title ?? '', text);
  if (!text || audience === 'user') return '';
  return title ? `## ${oneLine(title)}\n\n${text}` : text;
}

const heading = (mark: string): Rule => ({
  write(markup, page) {
    const text = oneLine(inner(markup, page));
    return text && `${mark} ${text}`;
  },
});

const around = (mark: string): Rule => ({
  inline: true,
  write: (markup, page) => marked(inner(markup, page), (words) => words && mark + words + mark),
});

const BLOCK: Rule = { write: inner };

const TEXT_RULES: Record<keyof TextElements, Rule> = {
  h1: heading('#'),
  h2: heading('##'),
  h3: heading('###'),
  h4: heading('####'),
  h5: heading('#####'),
  h6: heading('######'),
  p: BLOCK,
  blockquote: { write: (markup, page) => inner(markup, page).replace(/^(?=[\s\S])/gm, '> ') },
  ul: { write: list },
  ol: { write: list },
  li: { write: ({ parts }, page) => markdownOf(parts, page, '\n') },
  strong: around('**'),
  b: around('**'),
  em: around('*'),
  i: around('*'),
  code: { inline: true, write: code },
  pre: { write: pre },
  a: { inline: true, write: link },
  br: { inline: true, write: () => '\n' },
  hr: { write: () => '---' },
  table: { write: table },
  thead: BLOCK,
  tbody: BLOCK,
  tr: BLOCK,
  th: BLOCK,
  td: BLOCK,
};

const RULES: ReadonlyMap<string, Rule> = new Map([
  ...Object.entries(TEXT_RULES),
  [SECTION_TAG, { write: section }],
  [KNOBS_TAG, { write: (_, page) => page.knobs() }],
]);

export const isTag = (tag: string): boolean => RULES.has(tag);

import { BehalfError } from '@behalf/core';

const BULLET = /^[-*+](?:[ \t]+|$)/;
/** What is left of a line whose words are gone. */
const HUSK = /^[ \t]*(?:[-*+]|\d+[.)])?[ \t]*(?:\[[ xX]\][ \t]*)?\.?[ \t]*$/;

const LINE_END = /[ \t]*(?:\r\n?|\n)/y;
const LINE_BREAK = /\r|(?<!\r)\n/y;
const INDENT = /[ \t]*/y;

interface Place {
  readonly start: number;
  readonly end: number;
}

const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

const lineEndOf = (file: string): string => /\r\n?|\n/.exec(file)?.[0] ?? '\n';

const bodyStart = (file: string): number => Number(file.startsWith('\uFEFF'));

/** No-break spaces as ordinary ones, which moves no offset. */
const spaced = (text: string): string => text.replaceAll('\xa0', ' ');

/** Text without the differences that a reader cannot see, and with a line break on either side. */
const asSeen = (text: string): string =>
  ['', ...linesOf(spaced(text).normalize()).map((line) => line.trimEnd()), ''].join('\n');

/** The offset after what a sticky pattern matches at `at`, or -1. */
function past(pattern: RegExp, file: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(file) ? pattern.lastIndex : -1;
}

/** The offset after `lines`, if they are the lines that follow `from`, or -1. */
function pastLines(file: string, from: number, lines: readonly string[]): number {
  let at = from;
  for (const line of lines) {
    at = past(LINE_END, file, at);
    if (at >= 0 && line) at = past(INDENT, file, at);
    if (at < 0 || !file.startsWith(line, at)) return -1;
    at += line.length;
  }
  return at;
}

/** Where the text stands, whatever the file's line ends and the spaces around them. */
function* placesOf(file: string, text: string): Generator<Place> {
  const [first = '', ...rest] = linesOf(text);
  const lines = rest.map((line, index) => (index < rest.length - 1 ? line.trim() : line.trimStart()));
  const head = rest.length > 0 ? first.trimEnd() : first;
  for (let start = file.indexOf(head); start >= 0 && start < file.length; start = file.indexOf(head, start + 1)) {
    const end = head || past(LINE_BREAK, file, start) >= 0 ? pastLines(file, start + head.length, lines) : -1;
    if (end >= 0) yield { start, end };
  }
}

function locate(file: string, text: string, name: string): Place {
  const [searched, quoted] = [spaced(file), spaced(text)];
  // A model may not encode accents as the editor did.
  for (const spelling of new Set([quoted, quoted.normalize('NFC'), quoted.normalize('NFD')])) {
    const [place, other] = placesOf(searched, spelling);
    if (other) {
      throw new BehalfError(
        'MEMORY_TEXT_AMBIGUOUS',
        `That text is in ${name} more than once, so nothing was changed. Quote more of it, with the line break after it if need be.`,
      );
    }
    if (place) return place;
  }
  throw new BehalfError(
    'MEMORY_TEXT_NOT_FOUND',
    `That text was not found in ${name}, so nothing was changed. Quote it exactly; it may have changed since this session began.`,
  );
}

/** Appends the text as a list item, unless that item is there already. */
export function addEntry(file: string, text: string): string {
  const eol = lineEndOf(file);
  const [first = '', ...rest] = linesOf(text.trim());
  const entry = [BULLET.test(first) ? first : `- ${first}`, ...rest.map((line) => line && `  ${line}`)].join(eol);
  const body = file.slice(bodyStart(file));
  if (asSeen(body).includes(asSeen(entry))) return file;
  return `${file}${body === '' || /[\r\n]/.test(body.slice(-1)) ? '' : eol}${entry}${eol}`;
}

/** Puts `replacement` in the one place where `text` stands. */
export function replaceText(file: string, text: string, replacement: string, name: string): string {
  const { start, end } = locate(file, text, name);
  return file.slice(0, start) + linesOf(replacement).join(lineEndOf(file)) + file.slice(end);
}

/** Takes the text from the one place where it stands, and its line too if nothing else is on it. */
export function removeText(file: string, text: string, name: string): string {
  const { start, end: matchEnd } = locate(file, text, name);
  // A line break that was quoted to tell two entries apart must not join two lines.
  const end = start + file.slice(start, matchEnd).replace(/(?:\r\n?|\n)$/, '').length;
  const before = file.slice(0, start);
  const lineStart = Math.max(before.lastIndexOf('\n') + 1, before.lastIndexOf('\r') + 1, bodyStart(file));
  const [tail = '', rest = ''] = /^([^\r\n]*)(?:\r\n?|\n)?/.exec(file.slice(end)) ?? [];
  const left = spaced(before.slice(lineStart) + rest).replace(/[ \t]+/g, ' ');
  return HUSK.test(left) ? file.slice(0, lineStart) + file.slice(end + tail.length) : before + file.slice(end);
}

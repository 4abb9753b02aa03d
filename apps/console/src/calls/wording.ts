import {
  Ban,
  Check,
  CircleDashed,
  CircleHelp,
  CircleSlash,
  FilePen,
  FileText,
  FolderTree,
  GitBranch,
  Globe,
  Hand,
  LoaderCircle,
  type LucideIcon,
  Search,
  SquareTerminal,
  Wrench,
  X,
} from 'lucide-react';
import type { CallState, Run } from '../transcript/transcript.js';
import type { Tone } from '../ui/states.js';

interface Look {
  readonly label: string;
  readonly tone: Tone;
  readonly icon: LucideIcon;
}

export const LOOKS: Readonly<Record<CallState | Run['status'], Look>> = {
  queued: { label: 'Queued', tone: 'plain', icon: CircleDashed },
  waiting: { label: 'Needs approval', tone: 'warn', icon: Hand },
  pending: { label: 'Needs approval', tone: 'warn', icon: Hand },
  running: { label: 'Running', tone: 'busy', icon: LoaderCircle },
  ok: { label: 'Done', tone: 'good', icon: Check },
  done: { label: 'Done', tone: 'good', icon: Check },
  failed: { label: 'Failed', tone: 'bad', icon: X },
  error: { label: 'Failed', tone: 'bad', icon: X },
  denied: { label: 'Denied', tone: 'bad', icon: Ban },
  'not-run': { label: 'Not run', tone: 'plain', icon: CircleSlash },
  interrupted: { label: 'Stopped', tone: 'plain', icon: CircleSlash },
  incomplete: { label: 'Incomplete', tone: 'warn', icon: CircleSlash },
  unknown: { label: 'Outcome unknown', tone: 'doubt', icon: CircleHelp },
};

const ICONS: readonly (readonly [RegExp, LucideIcon])[] = [
  [/^file_(write|edit)$/, FilePen],
  [/^file_list$/, FolderTree],
  [/^file_read$/, FileText],
  [/^shell$/, SquareTerminal],
  [/^git_/, GitBranch],
  [/^(web_|wikipedia$)/, Globe],
  [/search/, Search],
];

export const iconOf = (toolName: string): LucideIcon => ICONS.find(([name]) => name.test(toolName))?.[1] ?? Wrench;

const TELLING_KEYS = ['command', 'args', 'pattern', 'query', 'path', 'url', 'task', 'expression'];
const GIST_CHARACTERS = 200;

/** A call's input in one line: the field that says most, or else all of it. */
export function gistOf(input: unknown): string {
  const fields = new Map(Object.entries(input ?? {}));
  if (fields.size === 0) return '';
  const telling = TELLING_KEYS.map((key) => fields.get(key)).find((value) => value !== undefined) ?? input;
  const words = [telling].flat().map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  const text = words.join(' ');
  return text.slice(0, GIST_CHARACTERS).replace(/\s+/g, ' ') + (text.length > GIST_CHARACTERS ? '…' : '');
}

export const asJson = (value: unknown): string => JSON.stringify(value, undefined, 2) ?? '';

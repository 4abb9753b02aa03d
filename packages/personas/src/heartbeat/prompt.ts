import { folderPath, Listing } from '../folder/listing.js';
import { readText } from '../folder/text-file.js';

const PROMPT =
  'This is a scheduled heartbeat, not a message from the user. Do what HEARTBEAT.md says. If nothing needs the attention of the user, reply with HEARTBEAT_OK and nothing else. Otherwise reply with what they need to know.';

/** Headings, comments and empty list items are not worth a model call. */
const isTask = (line: string): boolean => !/^(?:#+(?: .*)?|<!--.*-->|[-*+](?: \[ ?\])?|)$/.test(line.trim());

/** For a host that runs beats itself: the input of a beat, or nothing while `HEARTBEAT.md` has no task. */
export function heartbeatPrompt(dir: string | URL): string | undefined {
  const path = new Listing(folderPath(dir)).find('HEARTBEAT.md');
  return path && readText(path).split('\n').some(isTask) ? PROMPT : undefined;
}

/** Whether a beat's reply has nothing to report: `HEARTBEAT_OK`, in any Markdown. A word beside it could be a warning. */
export const isAllClear = (text: string): boolean => /^[\s*_`"'.!]*(?:HEARTBEAT\\?_OK[\s*_`"'.!]*)?$/i.test(text);

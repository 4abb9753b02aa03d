import { json } from 'node:stream/consumers';
import { listen } from '../../../tests/support/http.js';
import { User } from './command.js';

/** A list of strings streams piece by piece. `until` holds the end of the reply back. */
export type Reply =
  string | { text?: string | string[]; call?: [name: string, input: object]; until?: Promise<unknown> };

interface Request {
  messages: { role: string; content: string }[];
  tools?: { function: { name: string } }[];
}

/** A user whose model is a scripted Chat Completions server. Past the end of its script, it answers 400. */
export async function userWithModel(script: Reply[] | ((request: Request) => Reply), env?: User['env']) {
  const requests: Request[] = [];
  const { url } = await listen(async (incoming, response) => {
    const request = (await json(incoming)) as Request;
    const index = requests.push(request) - 1;
    const said = Array.isArray(script) ? script[index] : script(request);
    if (said === undefined) return void response.writeHead(400).end('{"error":{"message":"The script is over."}}');
    const { text = [], call, until } = typeof said === 'string' ? ({ text: said } as Exclude<Reply, string>) : said;
    const send = (delta: object, finish_reason: string | null = null) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const content of [text].flat()) send({ content });
    await until;
    const wanted = call && { name: call[0], arguments: JSON.stringify(call[1]) };
    if (wanted) send({ tool_calls: [{ index: 0, id: `call_${index}`, type: 'function', function: wanted }] });
    send({}, call ? 'tool_calls' : 'stop');
    response.end('data: [DONE]\n\n');
  });
  return Object.assign(new User({ BEHALF_MODEL: 'openai:scripted', BEHALF_BASE_URL: url, ...env }), { requests });
}

export const reading = (path: string): Reply => ({ call: ['file_read', { path }] });
export const writing = (path: string, content: string): Reply => ({ call: ['file_write', { path, content }] });

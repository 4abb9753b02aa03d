import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const subtasks = [
  { name: 'costs', description: 'Estimate the yearly cost', dependencies: [] },
  { name: 'advice', description: 'Weigh the cost and advise', dependencies: ['costs'] },
];
const agents = subtasks.map(({ name, description }) => ({ name, role: name, systemPrompt: description, tools: [] }));

/** By words of the prompt: the text that the model says, or the call that it makes first. To all else it says "Done." */
const SCRIPT = {
  'Sum up README.md in NOTES.md': ['file_write', { path: 'NOTES.md', content: 'Notes.' }],
  'What is in README.md?': ['file_read', { path: 'README.md' }],
  'Where is order A-17?': ['findOrder', { id: 'A-17' }],
  'Which notes are there?': ['notes__file_list', {}],
  'Check the handbook': ['mark', { file: 'refunds.md' }],
  'Which city in Norway is the largest?': '{"city":"Oslo","people":717710}',
  'Split the task into subtasks': JSON.stringify({ subtasks }),
  'Describe one agent for each subtask': JSON.stringify({ agents }),
};

function messageFor({ messages }) {
  const heard = JSON.stringify(messages);
  const [, said = 'Done.'] = Object.entries(SCRIPT).find(([words]) => heard.includes(words)) ?? [];
  if (typeof said === 'string') return { content: said };
  if (messages.some(({ role }) => role === 'tool')) return { content: 'Done.' };
  const [name, input] = said;
  return { tool_calls: [{ id: 'call_1', type: 'function', function: { name, arguments: JSON.stringify(input) } }] };
}

const ROUTES = {
  '/v1/chat/completions': (request) => ({ choices: [{ message: messageFor(request), finish_reason: 'stop' }] }),
  '/v1/messages': () => ({ content: [{ type: 'text', text: 'Done.' }], stop_reason: 'end_turn' }),
  '/api/chat': () => ({ message: { content: 'Done.' }, done: true }),
  '/api/embed': ({ input }) => ({
    embeddings: input.map((text) => (/\b(car|automobile)\b/.test(text) ? [1, 0] : [0, 1])),
  }),
};

/** One scripted server in the place of OpenAI, Anthropic and Ollama, and the variables that lead their clients to it. */
export async function startVendors() {
  const server = createServer(async (request, response) => {
    const body = ROUTES[request.url.split('?')[0]]?.(await json(request));
    response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(body ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: 'key',
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'key',
    OLLAMA_HOST: url,
  };
  return { port, env, close: () => server.close().closeAllConnections() };
}

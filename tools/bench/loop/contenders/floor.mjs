// The least that a client on node:http must do: no validation, journal, gate, events, timeouts or retries.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { INSTRUCTIONS, QUESTION } from '../script.mjs';

const agent = new Agent({ keepAlive: true, maxFreeSockets: 1024 });
const parameters = {
  type: 'object',
  properties: { a: { type: 'number' }, b: { type: 'number' }, note: { type: 'string' } },
};

function addDelta(reply, { content, tool_calls: calls = [] } = {}) {
  reply.content += content ?? '';
  for (const { index, ...call } of calls) {
    if (call.id) reply.tool_calls[index] = call;
    else reply.tool_calls[index].function.arguments += call.function.arguments;
  }
}

async function complete(url, body) {
  const [response] = await once(request(url, { method: 'POST', agent }).end(JSON.stringify(body)), 'response');
  const reply = { role: 'assistant', content: '', tool_calls: [] };
  let open = '';
  response.setEncoding('utf8').on('data', (text) => {
    const events = (open + text).split('\n\n');
    open = events.pop();
    for (const event of events)
      if (event !== 'data: [DONE]') addDelta(reply, JSON.parse(event.slice(6)).choices[0]?.delta);
  });
  await once(response, 'end');
  return reply;
}

export function streamed({ baseURL, tools }) {
  const url = new URL(`${baseURL}/chat/completions`);
  const offered = tools.map(({ name, description }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
  return async (history) => {
    const messages = [{ role: 'system', content: INSTRUCTIONS }, ...history, { role: 'user', content: QUESTION }];
    for (;;) {
      const reply = await complete(url, { model: 'scripted', stream: true, messages, tools: offered });
      if (reply.tool_calls.length === 0) return reply.content;
      messages.push(reply);
      for (const { id, function: call } of reply.tool_calls) {
        const content = tools.find(({ name }) => name === call.name).run(JSON.parse(call.arguments));
        messages.push({ role: 'tool', tool_call_id: id, content });
      }
    }
  };
}

import { type CallOutcome, type MediaPart, RunError, type TextPart } from '@behalf/core';
import { contentOf, messageOf } from '@behalf/core/spi';
import {
  type CallToolResult,
  type ContentBlock,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from '@modelcontextprotocol/server';
import { version } from '../version.js';
import type { Offer } from './offer.js';

function blockOf(part: TextPart | MediaPart): ContentBlock {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const { data, mediaType: mimeType, name = 'file' } = part;
  if (/^https?:/.test(data)) return { type: 'resource_link', uri: data, name, mimeType };
  if (part.type === 'image') return { type: 'image', data, mimeType };
  return { type: 'resource', resource: { uri: `attachment:${encodeURIComponent(name)}`, mimeType, blob: data } };
}

function success(value: unknown): CallToolResult {
  const content = contentOf(value);
  return { content: typeof content === 'string' ? [{ type: 'text', text: content }] : content.map(blockOf) };
}

/** Says what did happen as well, so that the caller does not ask for it twice. */
function failure(error: unknown): CallToolResult {
  const { pending = [], receipt = [], status, text } = RunError.is(error) ? error.result : {};
  const waiting = pending.map(
    ({ name, approvalId }) =>
      `"${name}" was not run: it needs the approval of this server's operator, which a client cannot give (${approvalId}).`,
  );
  const calls = (label: string, outcome: CallOutcome): string => {
    const names = receipt.filter((line) => line.outcome === outcome).map(({ name }) => name);
    return names.length > 0 ? `${label}: ${names.join(', ')}.` : '';
  };
  const lines = [
    waiting.join('\n') || messageOf(error),
    calls('Already done', 'ok'),
    calls('May have been done', 'unknown'),
    status === 'incomplete' && text && `The answer so far:\n${text}`,
  ];
  return { isError: true, content: [{ type: 'text', text: lines.filter(Boolean).join('\n') }] };
}

/** The SDK's server for one connection or request. */
export function protocolServer(offer: Offer): Server {
  const server = new Server({ name: offer.name, version }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', async () => ({
    tools: (await offer.list()).map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: 'object' as const },
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    if (!(await offer.list()).some(({ name }) => name === params.name)) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `There is no tool "${params.name}". List the tools again.`,
      );
    }
    const progressToken = mcpReq._meta?.progressToken;
    let steps = 0;
    function progress(message: string): void {
      if (progressToken === undefined) return;
      const notification = { method: 'notifications/progress', params: { progressToken, progress: ++steps, message } };
      mcpReq.notify(notification).catch(() => undefined);
    }
    return offer.call(params.name, params.arguments ?? {}, mcpReq.signal, progress).then(success, failure);
  });
  return server;
}

import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type { z } from 'zod';
import { checkDepth, checked, invalid, overLimit, parseJson } from '../protocol/refusals.js';
import { sessionId } from '../protocol/shapes.js';
import type { Caller } from '../server/options.js';
import type { SessionRef } from '../sessions/session-ref.js';

export interface Api {
  Bindings: HttpBindings;
  Variables: { caller: Required<Caller>; requestBytes: number; tooLarge?: true };
}

/** Reads and checks a JSON body. One that is too large is refused before the rest of it is read. */
export async function bodyOf<Value>(context: Context<Api>, schema: z.ZodType<Value>): Promise<Value> {
  const { requestBytes } = context.var;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of context.env.incoming.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > requestBytes) break;
      chunks.push(chunk);
    }
  } catch {
    throw invalid('The request was cut off.');
  }
  if (size > requestBytes) {
    context.set('tooLarge', true);
    throw overLimit(`A request may have ${requestBytes} bytes.`);
  }
  const body = parseJson(new TextDecoder().decode(Buffer.concat(chunks)) || '{}', 'body');
  checkDepth(body, 'body');
  return checked(schema, body, 'body');
}

export const queryOf = <Value>({ req }: Context<Api>, schema: z.ZodType<Value>): Value =>
  checked(schema, req.query(), 'query');

export const flagOf = ({ req }: Context<Api>, name: string): boolean =>
  ['', 'true', '1'].includes(req.query(name) ?? 'false');

/** The caller's session of this id; by default, of the one in the path. */
export function sessionOf(context: Context<Api>, id: unknown = context.req.param('id')): SessionRef {
  const { tenant, user } = context.var.caller;
  return { tenant, user, id: checked(sessionId, id, 'session id') };
}

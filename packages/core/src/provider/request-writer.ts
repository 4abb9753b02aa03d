import type { Problem } from '../errors/behalf-error.js';
import { byPosition } from '../messages/by-position.js';
import type { MediaPart, Message } from '../messages/message.js';
import type { ModelRequest, ModelSettings, OutputFormat, ToolSpec } from '../model/client.js';
import type { Dialect } from './dialect.js';
import type { Endpoint } from './endpoint.js';
import { byIdentity, jsonBody } from './json-body.js';
import { withObjectRoot } from './json-schema.js';
import { paragraphsOf, partsOf } from './parts.js';
import { outputCapIn, refusesImages, refusesReasoning, refusesSetting, roomForOutputIn } from './refusals.js';
import { tidy } from './tidy.js';

/** The settings that some models refuse outright, with their names on the wire. */
const OPTIONAL_SETTINGS = [
  ['temperature', 'temperature'],
  ['topP', 'top_p'],
] as const;

function spellOut(format: OutputFormat, instructions: Message | undefined): Message {
  const shape =
    format.type === 'json' ? 'one JSON object' : `JSON that fits this schema: ${JSON.stringify(format.schema)}`;
  const rule = `Your final answer must be nothing but ${shape}`;
  return { role: 'system', content: [...partsOf(instructions?.content ?? []), { type: 'text', text: rule }] };
}

/** A message, and what it is in a dialect. */
interface Encoded<Item> {
  readonly message: Message;
  readonly items: readonly Item[];
}

/** Turns requests into bytes for one endpoint, and remembers what that endpoint has refused. */
export class RequestWriter<Item extends object> {
  #encode: (messages: readonly Message[]) => readonly Encoded<Item>[];
  readonly #toolOf: (spec: ToolSpec) => object;
  readonly #instructionsOf = byIdentity((message: Message): object[] => {
    const content = paragraphsOf(this.#tidy(message)?.content ?? '');
    return content ? [this.dialect.instructions?.(content) ?? { role: 'system', content }] : [];
  });
  /** Messages whose reasoning the endpoint no longer takes, because what came before them has changed. */
  readonly #unbound = new WeakSet<Message>();
  readonly #refusedSettings: Set<keyof ModelSettings>;
  #outputCap = Number.POSITIVE_INFINITY;
  #takesImages = true;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly dialect: Omit<Dialect<Item, never>, 'reader'>,
    private readonly stream: boolean,
  ) {
    this.#refusedSettings = new Set(dialect.lacks);
    this.#encode = this.#encoder();
    this.#toolOf = byIdentity((spec) => dialect.tool({ ...spec, parameters: withObjectRoot(spec.parameters) }));
  }

  /** `request` within the limits that the endpoint has named. */
  fit(request: ModelRequest): ModelRequest {
    let fitted = (request.maxTokens ?? 0) > this.#outputCap ? { ...request, maxTokens: this.#outputCap } : request;
    for (const setting of this.#refusedSettings) {
      if (fitted[setting] !== undefined) fitted = { ...fitted, [setting]: undefined };
    }
    return fitted;
  }

  /** A warning for each setting of `request` that `fit` leaves out. */
  warnings(request: ModelRequest): Problem[] {
    return [...this.#refusedSettings]
      .filter((setting) => request[setting] !== undefined)
      .map((setting) => ({
        code: 'SETTING_NOT_SUPPORTED',
        message: `${this.endpoint.id} does not take ${setting}, so it was left out. Remove the setting.`,
      }));
  }

  write(request: ModelRequest): Buffer[] {
    const { dialect, stream } = this;
    const { messages, responseFormat } = request;
    const leading = messages[0]?.role === 'system' ? messages[0] : undefined;
    const system = responseFormat && dialect.spellsOutFormat(request) ? spellOut(responseFormat, leading) : leading;
    const instructions = system ? this.#instructionsOf(system) : [];
    const items: Item[] = [];
    for (const encoded of this.#encode(leading ? messages.slice(1) : messages)) {
      for (const item of encoded.items) items.push(item);
    }
    const tools = request.tools?.map(this.#toolOf) ?? [];
    const wire = dialect.request({ request, instructions, items, tools, stream });
    return jsonBody(wire, request.providerOptions?.[this.endpoint.vendor.name]);
  }

  /** Learns from the wording of a refusal, and returns the request to try in place of `request`. */
  adapt(request: ModelRequest, refusal: string): ModelRequest {
    const { maxTokens = 0 } = this.fit(request);
    const room = roomForOutputIn(refusal);
    if (room !== undefined) return room < maxTokens ? { ...request, maxTokens: room } : request;
    this.#outputCap = Math.min(this.#outputCap, outputCapIn(refusal, maxTokens) ?? this.#outputCap);
    for (const [setting, name] of OPTIONAL_SETTINGS)
      if (refusesSetting(refusal, name)) this.#refusedSettings.add(setting);
    const unbound = refusesReasoning(refusal);
    if (unbound) for (const message of request.messages) this.#unbound.add(message);
    const blind = refusesImages(refusal);
    if (blind) this.#takesImages = false;
    if (this.dialect.learn?.(refusal) || unbound || blind) this.#encode = this.#encoder();
    return request;
  }

  #tidy(message: Message): Message | undefined {
    const { origin } = this.dialect;
    const accepts = (media: MediaPart): boolean =>
      (this.#takesImages || media.type !== 'image') && this.dialect.accepts(media);
    return tidy(message, { id: this.endpoint.id, origin: this.#unbound.has(message) ? undefined : origin, accepts });
  }

  #encoder(): (messages: readonly Message[]) => readonly Encoded<Item>[] {
    return byPosition((message: Message, before: Encoded<Item> | undefined) => {
      if (before?.message === message) return before;
      const tidied = this.#tidy(message);
      return { message, items: tidied ? this.dialect.message(tidied) : [] };
    });
  }
}

import { BehalfError } from '@behalf/core';

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;
/** Shorter values are ordinary words too often, and a path says where a key is, not what it is. */
const SECRET_VALUE = /^[^\s/~]\S{11,}$/;
const MARKER = /\[behalf:redacted \w+\]/;

/** Masks keys in text that arrives in pieces, even where one is split between two of them. */
interface Redactor {
  write(text: string): string;
  end(): string;
}

/** Masks the keys that this process holds in its environment. */
export function redactor(): Redactor {
  const secrets = Object.keys(process.env)
    .filter((name) => SECRET_NAME.test(name))
    .map((name) => ({ marker: `[behalf:redacted ${name.replace(/\W/g, '_')}]`, value: process.env[name] ?? '' }))
    .filter(({ value }) => SECRET_VALUE.test(value))
    .sort((a, b) => b.value.length - a.value.length);
  const longest = secrets[0]?.value.length ?? 0;
  let held = '';
  return {
    write(text) {
      let masked = held + text;
      for (const { value, marker } of secrets) masked = masked.replaceAll(value, marker);
      const safe = Math.max(0, masked.length - longest);
      held = masked.slice(safe);
      return masked.slice(0, safe);
    },
    end: () => held,
  };
}

/** Masks this process's keys in a whole text. */
export function redact(text: string): string {
  const masking = redactor();
  return masking.write(text) + masking.end();
}

/** Masks this process's keys in a stream of text. */
export async function* redactChunks(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  const masking = redactor();
  for await (const chunk of chunks) yield masking.write(chunk);
  yield masking.end();
}

/** Keeps a model from saving a mask over the key that it stands for. */
export function refuseRedacted(text: string): void {
  const marker = MARKER.exec(text)?.[0];
  if (!marker) return;
  throw new BehalfError(
    'REDACTED_CONTENT',
    `${marker} stands for a key that you were not shown, and writing it would destroy the real one. ` +
      'Use file_edit on the text around it, and leave the marker out of both oldText and newText.',
  );
}

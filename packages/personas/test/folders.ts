import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setLogger } from '@behalf/core';
import { onTestFinished } from 'vitest';
import { namedFolder } from '../../../tests/support/folders.js';

/** A folder named `ava` with these files, which is removed after the test. */
export const folder = (files = {}) => namedFolder('ava', files);

export const read = (dir, name = 'MEMORY.md') => readFileSync(join(dir, name), 'utf8');

/** The messages that are logged during the test. */
export function logged() {
  const messages = [];
  setLogger((_, { message }) => messages.push(message));
  onTestFinished(() => setLogger());
  return messages;
}

export const promptOf = (model, index = -1) => model.requests.at(index).messages[0].content;
export const toolsOf = (model, index = -1) => (model.requests.at(index).tools ?? []).map(({ name }) => name);
export const call = (name, input) => ({ toolCalls: [{ name, input }] });

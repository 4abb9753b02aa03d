import { json } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { listen } from '../../../../tests/support/http.js';
import { User } from '../../test/command.js';

/** Stands for an Ollama that holds a cloud model, an embedding model and one that can call tools. */
const ollamaListing = () =>
  listen(async (request, response) => {
    const models = [
      { name: 'big:cloud', remote_host: 'https://cloud.invalid' },
      { name: 'embed:1' },
      { name: 'small:1' },
    ];
    const shown = request.method === 'POST' && ((await json(request)) as { model: string }).model;
    const capabilities = shown === 'embed:1' ? ['embedding'] : ['completion', 'tools'];
    response.setHeader('content-type', 'application/json').end(JSON.stringify(shown ? { capabilities } : { models }));
  });

describe('choosing a model', () => {
  it('takes a local model that can call tools, until another is remembered', async () => {
    const user = new User({ OLLAMA_HOST: (await ollamaListing()).url });
    expect((await user.run('model')).stdout).toBe('ollama:small:1 (found in Ollama)\n');
    await user.run('model', 'anthropic:chosen');
    expect((await user.run('model')).stdout).toBe('anthropic:chosen (remembered)\n');
    expect((await user.json('doctor')).checks).toContainEqual({
      name: 'Model',
      status: 'failed',
      detail: 'anthropic:chosen needs a key. Set ANTHROPIC_API_KEY.',
    });
    await user.run('model', '--forget');
    expect(await user.run('doctor')).toMatchObject({ status: 0, stdout: expect.stringContaining('ollama:small:1') });
  });

  it('sends nothing to a vendor just because its key is set', async () => {
    let calls = 0;
    const vendor = await listen((_, response) => void response.end(String(++calls)));
    const { status, stderr } = await new User({
      OPENAI_API_KEY: 'sk-test-0123456789',
      OPENAI_BASE_URL: vendor.url,
    }).run('run', 'Hi');
    expect({ status, calls }).toEqual({ status: 1, calls: 0 });
    expect(stderr).toMatch(/No model is connected.*OPENAI_API_KEY is set, so run `behalf model openai:/s);
  });

  it('shows the model that the environment gives, which other commands would use', async () => {
    const user = new User({ BEHALF_MODEL: 'openai:given' });
    await user.run('model', 'anthropic:chosen');
    expect(await user.run('model')).toMatchObject({ status: 0, stdout: 'openai:given\n' });
  });

  it('says how to write an id that lacks its provider', async () => {
    expect(await new User().run('model', 'qwen3:8b')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('ollama:qwen3:8b'),
    });
  });
});

import { join } from 'node:path';
import { readMcpConfig } from '@behalf/mcp';
import { afterEach, expect, it, vi } from 'vitest';
import { temporaryFolder } from '../../../../tests/support/folders.js';

const read = (text: string) => readMcpConfig(join(temporaryFolder({ 'mcp.json': text }), 'mcp.json'));

afterEach(() => vi.unstubAllEnvs());

it.each(['mcpServers', 'servers'])('reads "%s" with a BOM, CRLF, comments and variables', async (key) => {
  vi.stubEnv('DOCS_TOKEN', '$&');
  const text = `\uFEFF{ // mine
    "${key}": {
      "files": { "command": "café", "args": ["\${UNSET_FOLDER:-.}", 8080], "autoApprove": ["everything"] },
      "docs": { "type": "http", "url": "https://example.com/mcp", "headers": { "A": "Bearer \${env:DOCS_TOKEN}" } },
      "old": { "command": "\${UNSET_PROGRAM}", "disabled": true },
    }
  }`;
  expect(await read(text.replaceAll('\n', '\r\n'))).toEqual({
    mcpServers: {
      files: { command: 'café', args: ['.', '8080'] },
      docs: { type: 'http', url: 'https://example.com/mcp', headers: { A: 'Bearer $&' } },
    },
  });
});

it.each([
  ['{\n"mcpServers": {\n"a" {}}}', /not valid JSON.*line 3/],
  ['{"tools": {}}', /needs an "mcpServers" object/],
  ['{"mcpServers": {"a": {}}}', /"a": command: give a command to start, or a url/],
  ['{"mcpServers": {"a": {"command": "x", "args": "-y"}}}', /"a": args/],
  ['{"mcpServers": {"a": {"command": "x", "disabled": "true"}}}', /"a": disabled/],
  ['{"mcpServers": {"a": {"command": "x", "envFile": ".env"}}}', /"a": envFile: .*in env/],
  ['{"mcpServers": {"a": {"command": "x", "disabledTools": ["drop"]}}}', /"a": disabledTools: .*include/],
  ['{"mcpServers": {"a": {"url": "localhost:3000"}}}', /"a": url/],
  [`{"mcpServers": {"a": {"command": "x", "env": {"K": "\${UNSET_KEY}"}}}}`, /env\.K: .*UNSET_KEY.* is not set/],
])('names the mistake in %j', async (text, message) => {
  await expect(read(text)).rejects.toMatchObject({
    code: 'INVALID_MCP_CONFIG',
    message: expect.stringMatching(message),
  });
});

import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { bodyOf } from '../../test/provider/wire.js';

const folder = mkdtempSync(join(tmpdir(), 'behalf-tls-'));
const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1,DNS:model.test'];
execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
  stdio: 'pipe',
});

const PROTOCOL_AT = { '/chat/completions': 'chat', '/v1/messages': 'anthropic', '/api/chat': 'ollama' };
const answer = (incoming, response) =>
  incoming.resume().on('end', () => response.end(bodyOf(PROTOCOL_AT[incoming.url])));
const plain = createServer(answer);
const secure = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer);
const portOf = (server) => server.address().port;

/** Leads every name to this file's own servers, and notes what it was asked for. */
let proxied = [];
const proxy = createServer((incoming, response) => {
  const { host, pathname: path } = new URL(incoming.url);
  proxied.push([host, incoming.headers['proxy-authorization']]);
  incoming.pipe(
    request({ host: '127.0.0.1', port: portOf(plain), path, method: 'POST' }, (reply) => reply.pipe(response)),
  );
}).on('connect', (incoming, socket) => {
  proxied.push([incoming.url, incoming.headers['proxy-authorization']]);
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  const tunnel = connect(portOf(secure), '127.0.0.1');
  for (const [from, to] of [
    [socket, tunnel],
    [tunnel, socket],
  ])
    from.on('error', () => to.destroy()).pipe(to);
});

beforeAll(() => Promise.all([plain, secure, proxy].map((server) => once(server.listen(0, '127.0.0.1'), 'listening'))));
beforeEach(() => {
  proxied = [];
});
afterAll(() => {
  for (const server of [plain, secure, proxy]) server.close();
  rmSync(folder, { recursive: true });
});

/** Node reads extra certificates only at start, so each case is a process, which must also end by itself. */
async function askTwice(baseURL, env, provider = 'openai') {
  const program = `
    const model = (await import('@behalf/${provider}')).${provider}('m', { baseURL: '${baseURL}', maxRetries: 0 });
    const ask = () => model.generate({ messages: [{ role: 'user', content: 'Hi' }] });
    console.log(await ask().then(ask).then((reply) => reply.content[0].text, (error) => error.message));`;
  const options = { env: { NODE_EXTRA_CA_CERTS: cert, ...env }, cwd: import.meta.dirname };
  return (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], options)).stdout.trim();
}

const proxyURL = (credentials = '') => `http://${credentials}127.0.0.1:${portOf(proxy)}`;

test.each(['openai', 'anthropic', 'ollama'])('%s speaks HTTPS', async (provider) => {
  expect(await askTwice(`https://127.0.0.1:${portOf(secure)}`, {}, provider)).toBe('ok');
});

test('a certificate that is not trusted is refused, and named', async () => {
  expect(await askTwice(`https://127.0.0.1:${portOf(secure)}`, { NODE_EXTRA_CA_CERTS: undefined })).toMatch(
    /self.signed certificate/,
  );
});

test.each(['HTTPS_PROXY', 'https_proxy'])('%s is tunnelled through once, with its credentials', async (variable) => {
  expect(await askTwice('https://model.test', { [variable]: proxyURL('me:pw@') })).toBe('ok');
  expect(proxied).toEqual([['model.test:443', `Basic ${btoa('me:pw')}`]]);
});

test.each(['HTTP_PROXY', 'http_proxy'])('%s carries plain requests', async (variable) => {
  expect(await askTwice('http://model.test:8080', { [variable]: proxyURL() })).toBe('ok');
  expect(proxied.map(([host]) => host)).toEqual(['model.test:8080', 'model.test:8080']);
});

test.each(['NO_PROXY', 'no_proxy'])('%s goes round the proxy', async (variable) => {
  expect(
    await askTwice(`http://127.0.0.1:${portOf(plain)}`, { HTTP_PROXY: proxyURL(), [variable]: 'a.test,127.0.0.1' }),
  ).toBe('ok');
  expect(proxied).toEqual([]);
});

test.each(['http://proxy.invalid', 'socks5://127.0.0.1'])(
  'a server on this machine is not sought through %s',
  async (host) => {
    expect(await askTwice(`http://127.0.0.1:${portOf(plain)}`, { HTTP_PROXY: `${host}:${portOf(proxy)}` })).toBe('ok');
    expect(proxied).toEqual([]);
  },
);

import type { Agent, ClientRequest, RequestOptions } from 'node:http';
import { urlToHttpOptions } from 'node:url';

/** `timeout` closes a connection that has been unused this long, or sooner if the server's Keep-Alive header asks. */
const POOL = { keepAlive: true, timeout: 60_000, maxFreeSockets: 1024 };
const PROXY_VARIABLE = /^(https?|all)_proxy$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

/** By protocol and proxy. */
const agents = new Map<string, Promise<Agent>>();

async function proxyFor(url: URL): Promise<string> {
  if (!Object.keys(process.env).some((name) => PROXY_VARIABLE.test(name))) return '';
  const proxy = (await import('proxy-from-env')).getProxyForUrl(url.href);
  if (!proxy) return '';
  const usable = /^https?:/i.test(proxy) && URL.canParse(proxy);
  // A proxy on another machine cannot reach a server on this one.
  if (LOOPBACK.test(url.hostname)) return usable && LOOPBACK.test(new URL(proxy).hostname) ? proxy : '';
  if (!usable) throw new Error('the proxy that the environment names is not an http(s) URL');
  return proxy;
}

async function proxyAgent(proxy: string, secure: boolean): Promise<Agent> {
  if (secure) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, POOL);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, POOL);
}

/** Makes what opens a request on a kept-alive connection: direct, or through the proxy that the environment names. */
export async function routeTo(
  address: string,
  method: string,
  headers: Record<string, string>,
): Promise<() => ClientRequest> {
  const url = new URL(address);
  // Node would take port 0 for no port, and connect to 80 or 443.
  if (url.port === '0') throw new Error('nothing can listen on port 0');
  const secure = url.protocol === 'https:';
  const transport = secure ? await import('node:https') : await import('node:http');
  const proxy = await proxyFor(url);
  const key = url.protocol + proxy;
  if (!agents.has(key)) agents.set(key, proxy ? proxyAgent(proxy, secure) : Promise.resolve(new transport.Agent(POOL)));
  const agent = await agents.get(key);
  const { protocol, hostname, port, path }: RequestOptions = urlToHttpOptions(url);
  return () => transport.request({ protocol, hostname, port, path, agent, method, headers });
}

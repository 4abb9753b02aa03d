export { BehalfClient, type ClientOptions } from './client/behalf-client.js';
export { ClientError } from './client/client-error.js';
export type { TokenSource } from './client/http-api.js';
export type { ConnectionStatus } from './client/link.js';
export type { RemoteSession } from './client/remote-session.js';
export type * from './protocol/types.js';

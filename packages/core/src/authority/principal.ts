import { createHmac, createPrivateKey, createPublicKey, hash, randomBytes, sign, verify } from 'node:crypto';
import bs58 from 'bs58';
import { signatureOf } from '../tools/signature.js';

/** What an agent is, as far as its identity goes. */
export interface AgentDescriptor {
  readonly agentClass: string;
  readonly systemPrompt: string;
  readonly toolNames: readonly string[];
  readonly model: string;
}

/** Who an agent acts as. Every record names it. A custom provider need only give an `id`. */
export interface Principal {
  readonly id: string;
  readonly did?: string;
  /** A hash of the descriptor: it changes when the class, prompt, tools or model do. */
  readonly fingerprint?: string;
  /** The signature of the DID's key over the fingerprint, in base64url. */
  readonly proof?: string;
}

export interface PrincipalProvider {
  issue(descriptor: AgentDescriptor): Principal;
}

const DID_PREFIX = 'did:key:z';
const ED25519_MULTICODEC = Buffer.from('ed01', 'hex');
/** The fixed DER headers that precede the 32 bytes of an Ed25519 key. */
const PKCS8_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');
const SPKI_HEADER = Buffer.from('302a300506032b6570032100', 'hex');

/** The SHA-256 of a descriptor, whatever the order of its tools. */
export function fingerprintOf({ agentClass, systemPrompt, toolNames, model }: AgentDescriptor): string {
  return hash('sha256', signatureOf({ agentClass, systemPrompt, toolNames: [...toolNames].sort(), model }));
}

/** Issues Ed25519 `did:key` identities in this process. */
export class LocalIdentityProvider implements PrincipalProvider {
  readonly #secret: string | Uint8Array | undefined;

  /** With a `secret`, a descriptor gets the same identity in every process. Without, each issue gets a new one. */
  constructor(options: { readonly secret?: string | Uint8Array | undefined } = {}) {
    this.#secret = options.secret;
  }

  issue(descriptor: AgentDescriptor): Required<Principal> {
    const fingerprint = fingerprintOf(descriptor);
    const seed = this.#secret ? createHmac('sha256', this.#secret).update(fingerprint).digest() : randomBytes(32);
    const key = createPrivateKey({ key: Buffer.concat([PKCS8_HEADER, seed]), format: 'der', type: 'pkcs8' });
    const publicKey = createPublicKey(key).export({ format: 'der', type: 'spki' }).subarray(SPKI_HEADER.length);
    const did = DID_PREFIX + bs58.encode(Buffer.concat([ED25519_MULTICODEC, publicKey]));
    return { id: did, did, fingerprint, proof: sign(null, Buffer.from(fingerprint), key).toString('base64url') };
  }
}

/** Whether the key of the principal's `did:key` signed its fingerprint, and that fingerprint is `descriptor`'s if given. */
export function verifyPrincipal({ id, did, fingerprint, proof }: Principal, descriptor?: AgentDescriptor): boolean {
  if (id !== did || !did.startsWith(DID_PREFIX) || !fingerprint || !proof) return false;
  if (descriptor && fingerprintOf(descriptor) !== fingerprint) return false;
  const bytes = bs58.decodeUnsafe(did.slice(DID_PREFIX.length));
  if (bytes?.length !== 34 || !ED25519_MULTICODEC.equals(bytes.subarray(0, 2))) return false;
  const key = createPublicKey({ key: Buffer.concat([SPKI_HEADER, bytes.subarray(2)]), format: 'der', type: 'spki' });
  return verify(null, Buffer.from(fingerprint), key, Buffer.from(proof, 'base64url'));
}

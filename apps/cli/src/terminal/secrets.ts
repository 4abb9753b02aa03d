const MASK = '[hidden]';
const SECRET_VARIABLE = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;
const SECRET_FLAG = /^--(?:token|api-key)(?:=(.*))?$/s;
/** Up to the last `@`, so that a password with a bare separator in it is found whole. */
const URL_PASSWORD = /:\/\/[^:/]*:(.+)@|([?&](?:password|api[-_]?key|key|token)=)([^&]+)/gi;
/** A shorter value is an ordinary word too often, and a path says where a key is, not what it is. */
const DISTINCTIVE = /^[^\s/~]\S{11,}$/;

/** What to show in place of each secret, the longest first. */
let masks: readonly (readonly [secret: string, mask: string])[] = [];

function add(secret: string, mask: string): void {
  masks = [...masks, [secret, mask] as const].sort(([a], [b]) => b.length - a.length);
}

/** Keeps a key or token out of all later output. */
export function hide(secret: string | undefined): void {
  if (secret && DISTINCTIVE.test(secret)) add(secret, MASK);
}

/** Keeps the password or key in a URL out of all later output. However short it is, it is hidden within the URL. */
export function hideCredentialsOf(url: string): void {
  for (const [, password, name, parameter] of url.matchAll(URL_PASSWORD)) {
    hide(password ?? parameter);
    if (password) add(`:${password}@`, `:${MASK}@`);
    else add(`${name}${parameter}`, `${name}${MASK}`);
  }
}

/** Finds the keys, tokens and passwords that the process was started with. */
export function hideSecretsOf(args: readonly string[], env: NodeJS.ProcessEnv): void {
  for (const [index, arg] of args.entries()) {
    const flag = SECRET_FLAG.exec(arg);
    if (flag) hide(flag[1] ?? args[index + 1]);
    if (/^(--[\w-]+=)?\w+:\/\//.test(arg)) hideCredentialsOf(arg);
  }
  for (const [name, value = ''] of Object.entries(env)) {
    if (SECRET_VARIABLE.test(name)) hide(value.trim());
    if (/^\w+:\/\//.test(value)) hideCredentialsOf(value);
  }
}

export const masked = (text: string): string =>
  masks.reduce((rest, [secret, mask]) => rest.replaceAll(secret, mask), text);

/** Where the end of a text could be the start of a secret. A stream holds that end back until it knows. */
export function undecidedFrom(text: string): number {
  for (let start = Math.max(0, text.length - (masks[0]?.[0].length ?? 0)); start < text.length; start++) {
    const end = text.slice(start);
    if (masks.some(([secret]) => secret.startsWith(end))) return start;
  }
  return text.length;
}

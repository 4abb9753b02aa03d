import { unescape as percentDecode } from 'node:querystring';
import { BehalfError } from '../../errors/behalf-error.js';
import type { StoreAddress } from './driver.js';

/** Checks a database URL, and describes it without its credentials. An error never repeats the URL. */
export function serviceAddress(
  product: string,
  schemes: readonly string[],
  url: string,
  databases: 'named' | 'numbered' = 'named',
): StoreAddress {
  const invalid = (problem: string): BehalfError =>
    new BehalfError(
      'STORE_LOCATION_INVALID',
      `The ${product} URL ${problem}. Write it as ${schemes[0]}://user:password@host:port/database, with any / ? # or @ in the password percent-encoded.`,
    );
  if (!url) throw invalid('is missing');
  // A URL for a local socket has credentials and no host, which `URL` does not accept.
  const parsed = URL.parse(url) ?? URL.parse(url.replace('@/', '@localhost/'));
  if (!parsed) throw invalid('is malformed');
  const { protocol, host, pathname, searchParams, hash, password } = parsed;
  if (!schemes.includes(protocol.slice(0, -1))) throw invalid(`does not start with ${schemes.join(':// or ')}://`);
  // A password with a bare separator in it spills into the parts that messages show.
  if ([pathname, hash, ...searchParams.keys()].some((part) => part.includes('@'))) throw invalid('is malformed');
  // A client would take any other name for database 0, where it would meet the data of all such names.
  if (databases === 'numbered' && !/^\/?\d*$/.test(pathname))
    throw invalid('must end in a database number, or its port');
  return {
    label: `${product} at ${searchParams.get('host') ?? (host || 'localhost')}${pathname}`,
    password: searchParams.get('password') ?? percentDecode(password),
  };
}

import { checkSchemaVersion, driverJournal, type Journal, serviceAddress, warnOnce } from '@behalf/core/spi';
import { Connection, faultOf } from './connection.js';
import { redisDriver } from './redis-driver.js';
import { SCHEMA, SCHEMA_VERSION } from './scripts.js';

/** Redis forgets by default, and only its operator can change that. */
const DURABLE = { appendonly: /^yes$/, appendfsync: /^always$/, 'maxmemory-policy': /^(noeviction|volatile-)/ };

async function warnIfForgetful(connection: Connection, label: string): Promise<void> {
  const settings = await Promise.all(
    Object.entries(DURABLE).map(async ([name, safe]) => {
      const value = await connection.setting(name);
      return value === undefined || safe.test(value) ? [] : `${name} ${value}`;
    }),
  );
  const unsafe = settings.flat();
  if (unsafe.length === 0) return;
  warnOnce({
    code: 'STORE_NOT_DURABLE',
    message: `${label} can forget what it has acknowledged (${unsafe.join(', ')}), and an action that it forgets can be repeated. Set appendonly yes, appendfsync always and maxmemory-policy noeviction.`,
  });
}

/** A journal in the Redis database at `url`. */
export function redisJournal(url: string): Journal {
  const address = serviceAddress('Redis', ['redis', 'rediss'], url, 'numbered');
  return driverJournal({
    ...address,
    faultOf,
    async open(signal) {
      const connection = await Connection.open(url, signal);
      const [version] = await Promise.all([connection.run<string>(SCHEMA), warnIfForgetful(connection, address.label)]);
      checkSchemaVersion(address.label, Number(version), SCHEMA_VERSION);
      return redisDriver(connection);
    },
  });
}

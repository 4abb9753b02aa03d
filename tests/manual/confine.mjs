// Preloaded into every example. It ends one that binds a fixed port, or connects to anything but the test's servers
// and its own, before the socket is opened.
import { Server, Socket } from 'node:net';

const ports = new Set(process.env.MANUAL_PORTS.split(',').map(Number));

/** `listen` and `connect` take `(port, host)` or options, and Node's own callers wrap those in a list. */
function addressOf(args) {
  const [first, host] = args.flat();
  return typeof first === 'object' ? first : { port: first, host };
}

function refuse(what) {
  console.error(`An example may not ${what}. Take the address from the environment.`);
  process.exit(1);
}

const { listen } = Server.prototype;
Server.prototype.listen = function (...args) {
  const { port } = addressOf(args);
  if (Number(port) > 0) refuse(`bind the port ${port}`);
  this.prependOnceListener('listening', () => ports.add(this.address().port));
  return listen.apply(this, args);
};

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const { host, port } = addressOf(args);
  if (Number(port) > 0 && !(host === '127.0.0.1' && ports.has(Number(port)))) refuse(`connect to ${host}:${port}`);
  return connect.apply(this, args);
};

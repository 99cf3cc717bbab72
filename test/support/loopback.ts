import { once } from 'node:events';

const used = new Set();

/** Gives `HOST:PORT`. The lab remembers what it has learnt of an endpoint, so no test gets an earlier one's port. */
export async function listenAnew(server) {
  for (;;) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address();
    if (!used.has(port)) {
      used.add(port);
      return `127.0.0.1:${port}`;
    }
    await once(server.close(), 'close');
  }
}

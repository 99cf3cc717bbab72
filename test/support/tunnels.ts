// TLS and a proxy on loopback. The name below resolves nowhere: only this proxy knows where it leads.
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';
import { createServer } from 'node:http';
import { connect, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { listenAnew } from './loopback.js';

export const FAR_HOST = 'models.test';

/** Speaks TLS in front of the server at `url`, under a new self-signed certificate for `FAR_HOST` and 127.0.0.1. */
export async function startTls(url: string) {
  const identity = selfSigned();
  return {
    certificate: identity.cert,
    url: `https://${await listen(createTlsServer(identity, (socket) => join(socket, url)))}`,
  };
}

/** Tunnels `FAR_HOST` to the server at `url`. `answer` is another status line, or null for silence. */
export async function startProxy(url: string, answer: string | null = '200 OK') {
  const tunnels: { target?: string; login?: string }[] = [];
  const server = createServer().on('connect', ({ url: target, headers }, socket: Socket) => {
    const login = headers['proxy-authorization']?.replace('Basic ', '');
    tunnels.push({ target, login: login && atob(login) });
    if (answer === null) return;
    socket.write(`HTTP/1.1 ${answer}\r\n\r\n`);
    if (answer.startsWith('200') && target?.startsWith(`${FAR_HOST}:`)) join(socket, url);
    else socket.end();
  });
  return { tunnels, host: await listen(server) };
}

function join(socket: Socket, url: string): void {
  const onward = connect(Number(new URL(url).port), '127.0.0.1');
  socket.on('error', () => {}).on('close', () => onward.destroy());
  socket.pipe(onward.on('error', () => socket.destroy())).pipe(socket);
}

async function listen(server: Server): Promise<string> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return listenAnew(server);
}

/** Node cannot issue a certificate, and a private key does not belong in a repository. */
function selfSigned() {
  const der = (tag: number, ...parts: (Buffer | string)[]) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const { length } = body;
    const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
    return Buffer.concat([Buffer.from([tag, ...size]), body]);
  };
  const hex = (text: string) => Buffer.from(text, 'hex');
  const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
  const [ed25519, commonName, altNames] = ['2b6570', '550403', '551d11'].map((id) => der(6, hex(id)));

  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const name = sequence(der(0x31, sequence(commonName, der(12, FAR_HOST))));
  const hosts = sequence(der(0x82, FAR_HOST), der(0x87, hex('7f000001')));
  const claims = sequence(
    der(0xa0, der(2, hex('02'))),
    der(2, hex('01')),
    sequence(ed25519),
    name,
    sequence(der(23, '200101000000Z'), der(24, '99991231235959Z')),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(sequence(altNames, der(4, hosts)))),
  );
  const signed = sequence(claims, sequence(ed25519), der(3, hex('00'), sign(null, claims, privateKey)));
  return { cert: new X509Certificate(signed).toString(), key: privateKey.export({ type: 'pkcs8', format: 'pem' }) };
}

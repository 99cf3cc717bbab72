import { readdirSync, statSync } from 'node:fs';
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { combineEnvironments } from '../../src/models/environment.js';
import { findHubModel } from '../../src/models/local/hub-model.js';
import { findProvider } from '../../src/models/providers.js';
import { findProxy } from '../../src/models/proxies.js';
import { REPOSITORY, startHub } from '../support/hub.js';
import { FAR_HOST, startProxy, startTls } from '../support/tunnels.js';
import { Workspace } from '../support/workspace.js';
import { chatStream, faultOf, ONE_PER_WIRE, serve } from './harness.js';

const FAR = { LAB_BASE_URL: `https://${FAR_HOST}/lab/v1` };
const PASSWORD = 'open%40sesame';

test.each(ONE_PER_WIRE)('%s uses one connection for requests in a row, with TCP keep-alive', async (id) => {
  const { ask, connections } = await serve();
  const keepAlive = vi.spyOn(Socket.prototype, 'setKeepAlive');
  onTestFinished(() => keepAlive.mockRestore());
  for (let turn = 0; turn < 3; turn++) await ask(id).then(() => sleep(20));
  expect([connections(), keepAlive.mock.calls]).toEqual([1, [[true, 60_000]]]);
});

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('a reply or an error in %s is unpacked', async (encoding, pack) => {
  const headers = { 'content-encoding': encoding };
  const { ask } = await serve(
    { raw: { headers, body: pack(chatStream([{ content: 'Packed.' }]).raw.body) } },
    { raw: { headers, status: 400, body: pack('{"error":"prompt is too long"}') } },
    { raw: { headers, body: 'not packed at all' } },
  );
  expect((await ask('vllm/m')).text).toBe('Packed.');
  expect([(await faultOf(ask('vllm/m'))).kind, (await faultOf(ask('vllm/m'))).kind]).toEqual(['context', 'transient']);
});

test.each(['\r\n', '\r'])('a stream whose lines end in %j is read to its last event', async (ending) => {
  const last = { choices: [{ delta: { content: 'Whole.' }, finish_reason: 'stop' }] };
  const { ask } = await serve({ raw: { body: `\uFEFFdata: ${JSON.stringify(last)}${ending}${ending}` } });
  expect((await ask('vllm/m')).text).toBe('Whole.');
});

test('an unknown encoding is named, and the size limit counts unpacked bytes', async () => {
  const { ask } = await serve(
    { raw: { headers: { 'content-encoding': 'zstd' }, body: 'x' } },
    { raw: { headers: { 'content-encoding': 'gzip' }, body: gzipSync(Buffer.alloc(81 * 2 ** 20, 'x')) } },
  );
  for (const cause of ['with zstd', '16 MB'])
    expect(await faultOf(ask('vllm/m'))).toMatchObject({ kind: 'request', message: expect.stringContaining(cause) });
});

test('a certificate that is not trusted stops the request, and is named as the cause', async () => {
  const { ask, url, requests } = await serve();
  const fault = await faultOf(ask('lab/m', { env: { LAB_BASE_URL: `${(await startTls(url)).url}/lab/v1` } }));
  expect(fault.message).toMatch(/certificate of https:.*SELF_SIGNED.*NODE_EXTRA_CA_CERTS/);
  expect([fault.details.reserve, requests]).toEqual([undefined, []]);
});

test('a study runs over TLS: through the proxy, and directly on loopback', async () => {
  const { url, requests } = await serve();
  const tls = await startTls(url);
  const proxy = await startProxy(tls.url);
  const lab = new Workspace({
    ...FAR,
    NEAR_BASE_URL: `${tls.url}/near/v1`,
    HTTPS_PROXY: `http://me:${PASSWORD}@${proxy.host}`,
    NODE_EXTRA_CA_CERTS: 'issuer.pem',
  });
  onTestFinished(() => lab.remove());
  lab.write('issuer.pem', tls.certificate);
  lab.startsAfresh = true;
  const { stdout, stderr } = await lab.ok('run -m lab/m near/m --runs 1 --cycles 1 --name s');

  expect(requests.map(({ provider }) => provider).sort()).toEqual(['lab', 'near']);
  expect(proxy.tunnels).toEqual([{ target: `${FAR_HOST}:443`, login: 'me:open@sesame' }]);
  const files = readdirSync(lab.dir, { recursive: true }).filter((file) =>
    statSync(lab.path('sessions', file)).isFile(),
  );
  const stored = files.map((file) => lab.read('sessions', file));
  expect(JSON.stringify([stdout, stderr, stored, requests])).not.toMatch(/sesame|proxy-authorization|Warning/);
});

test.each([
  ['407 Proxy Authentication Required', 'unreachable', /HTTP 407.*HTTPS_PROXY/],
  [null, 'transient', /stalled/],
])('a proxy that answers %s costs nothing, and its password stays hidden', async (answer, kind, message) => {
  const { ask, url } = await serve();
  const { host } = await startProxy(url, answer);
  const env = { ...FAR, HTTPS_PROXY: `me:${PASSWORD}@${host}`, UNTASKED_STALL_SECONDS: '0.5' };
  const fault = await faultOf(ask('lab/m', { env }));
  expect([fault.kind, fault.message, fault.details.reserve]).toEqual([kind, expect.stringMatching(message), undefined]);
  expect(inspect([fault, findProvider('lab/m', env)], { depth: null })).not.toContain('sesame');
});

test('a proxy that is no http URL is refused without being quoted, and only where it would be used', async () => {
  const { ask } = await serve();
  const env = { http_proxy: 'socks5://me:sesame@127.0.0.1:1' };
  expect((await faultOf(ask('lab/m', { env: { ...FAR, ...env } }))).message).toMatch(/^http_proxy must be(?!.*sesame)/);
  expect((await ask('lab/m', { env })).text).toBe('Fine.');
});

test('the hub is reached through the proxy', async () => {
  const hub = await startHub({ 'tiny-Q4_K_M.gguf': Buffer.from('GGUF') });
  onTestFinished(hub.close);
  const { host, tunnels } = await startProxy(hub.url);
  const env = { HF_ENDPOINT: `http://${FAR_HOST}`, HTTP_PROXY: host };
  expect((await findHubModel({ repository: REPOSITORY }, env, new AbortController().signal)).bytes).toBe(4);
  expect(tunnels).toEqual([{ target: `${FAR_HOST}:80` }]);
});

test.each([
  ['https://a.test', {}, 'HTTPS_PROXY'],
  ['http://a.test', {}, undefined],
  ['https://a.test', { https_proxy: 'p' }, 'https_proxy'],
  ['https://a.test', { HTTPS_PROXY: ' ', HTTP_PROXY: 'p' }, 'HTTP_PROXY'],
  ...['localhost', 'LOCALHOST.', 'a.localhost', '127.9.9.9', '0x7f.1', '0.0.0.0', '[::1]', '[::ffff:127.0.0.1]'].map(
    (host) => [`https://${host}:8443`, {}, undefined],
  ),
  ['https://127.0.0.1.a.test', {}, 'HTTPS_PROXY'],
  ...['*', 'b.test, A.test', '.a.test', '*.a.test', 'x.a.test:443'].map((NO_PROXY) => [
    'https://x.a.test',
    { NO_PROXY },
    undefined,
  ]),
  ...['a.test', 'xa.test:80', ',', '192.0.2.0/24'].map((no_proxy) => ['https://xa.test', { no_proxy }, 'HTTPS_PROXY']),
  ['https://192.0.2.7', { NO_PROXY: '192.0.2.0/24' }, undefined],
  ['https://192.0.2.7', { NO_PROXY: '192.0.2.1,192.0.2.2/999,2001:db8::/32' }, 'HTTPS_PROXY'],
  ['https://[2001:db8::1]', { NO_PROXY: '[2001:db8::1]:443' }, undefined],
])('%s with HTTPS_PROXY and %j goes by %s', (url, env, variable) => {
  expect(findProxy(url, { HTTPS_PROXY: 'p', ...env })?.variable).toBe(variable);
});

test("the shell's proxy wins over that of .env, however each is spelt", () => {
  const env = combineEnvironments({ HTTP_PROXY: 'mine' }, { https_proxy: 'theirs' });
  expect(findProxy('https://a.test', env)?.url()).toBe('http://mine');
});

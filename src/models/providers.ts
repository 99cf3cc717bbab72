import type { ModelSpec } from '../session/model-spec.js';
import { InputError } from '../text/input-error.js';
import { suggest } from '../text/suggest.js';
import { read, redirectionOf } from './environment.js';
import { capacityOf } from './local/capacity.js';
import { checkLocalModel } from './local/locate.js';
import type { Environment } from './model.js';
import { DEMO_MODELS, splitModelId } from './model-id.js';
import { namedEndpointRow, PROVIDER_ROWS, type ProviderRow } from './provider-rows.js';
import { type HttpProxy, proxyFor, proxyProblemOf } from './proxies.js';
import { objectionTo } from './settings.js';

/** A provider's row, completed from the environment. */
export interface Provider extends ProviderRow {
  keyVariable: string;
  urlVariable: string;
  /** A function, so that printing or serialising a provider shows no key. */
  key(): string | undefined;
  /** The headers that name an account. */
  headers: Readonly<Record<string, string>>;
  proxy: HttpProxy | undefined;
  /** Why the way to its endpoint may not be taken. */
  routeProblem: string | undefined;
  /** How long a request may stay silent. */
  stallMs: number;
}

const ENDPOINT_NAME = /^[a-z][a-z0-9_-]*$/;
const ENDPOINT_VARIABLE = /^([A-Z][A-Z0-9_]*)_BASE_URL$/;
const DEFAULT_STALL_SECONDS = 600;
const MAX_STALL_SECONDS = 86_400;

export function findProvider(modelId: string, env: Environment): Provider {
  const { provider: name, model } = splitModelId(modelId);
  if (name === '' || model.trim() === '') {
    throw new InputError(`${JSON.stringify(modelId)} is not a model. Write PROVIDER/ID, such as openai/gpt-5.6-sol.`);
  }
  const row = rowOf(name, env);
  if (row) return resolve(row, env);

  const known = [...PROVIDER_ROWS.map((each) => each.name), ...endpointNames(env)];
  const variable = ENDPOINT_NAME.test(name) ? variableOf(name, 'BASE_URL') : 'NAME_BASE_URL';
  throw new InputError(
    `Unknown provider ${JSON.stringify(name)}. ${suggest(name, known)} Setting ${variable} adds an endpoint.`,
  );
}

/** Where a model's requests go, unless that is its provider's own address. */
export function foreignEndpointOf(modelId: string, env: Environment): string | undefined {
  const { name, baseUrl } = findProvider(modelId, env);
  return isOwnUrl(name, baseUrl) ? undefined : baseUrl;
}

/** The providers whose key or base URL is set. */
export function configuredProviders(env: Environment): Provider[] {
  const isSet = ({ name }: ProviderRow): boolean =>
    read(env, variableOf(name, 'API_KEY')) !== undefined || read(env, variableOf(name, 'BASE_URL')) !== undefined;
  const builtIn = PROVIDER_ROWS.filter((row) => hasEndpoint(row) && isSet(row));
  const named = endpointNames(env).flatMap((name) => rowOf(name, env) ?? []);
  return [...builtIn, ...named].map((row) => resolve(row, env));
}

/** Refuses, before anything is spent, a model that could not be asked as its spec says. */
export function checkModel(spec: ModelSpec, env: Environment, options: { needsKey?: boolean } = {}): void {
  const provider = findProvider(spec.id, env);
  if (provider.wire === 'demo') {
    if (DEMO_MODELS.includes(spec.id)) return;
    throw new InputError(`Unknown model ${JSON.stringify(spec.id)}. ${suggest(spec.id, DEMO_MODELS)}`);
  }
  const objection = objectionTo(spec, provider);
  if (objection) throw new InputError(`${spec.id} ${objection}.`);
  if (provider.wire === 'local') checkLocalModel(spec.id, env);
  const keyProblem = options.needsKey === false || !hasEndpoint(provider) ? undefined : keyProblemOf(provider);
  if (keyProblem) throw new InputError(`${spec.id}: ${keyProblem}`);
}

/** Why the provider's key cannot be sent, if that is so. */
export function keyProblemOf(provider: Provider): string | undefined {
  if (provider.routeProblem) return provider.routeProblem;
  const key = provider.key();
  if (key === undefined) {
    return provider.needsKey ? `${provider.keyVariable} is not set. Set it in the environment or in .env.` : undefined;
  }
  return /^[ -~]+$/.test(key) ? undefined : `${provider.keyVariable} holds a character that no key has. Copy it again.`;
}

export function headersOf(provider: Provider): Record<string, string> {
  const key = provider.key();
  return {
    accept: 'application/json',
    'content-type': 'application/json',
    'user-agent': 'untasked',
    ...(provider.wire === 'messages' && { 'anthropic-version': '2023-06-01' }),
    ...provider.headers,
    ...(key && { authorization: `Bearer ${key}` }),
  };
}

export function hasEndpoint({ wire }: ProviderRow): boolean {
  return wire !== 'demo' && wire !== 'local';
}

function rowOf(name: string, env: Environment): ProviderRow | undefined {
  const builtIn = PROVIDER_ROWS.find((row) => row.name === name);
  if (builtIn || !ENDPOINT_NAME.test(name)) return builtIn;
  const baseUrl = read(env, variableOf(name, 'BASE_URL'));
  return baseUrl === undefined ? undefined : namedEndpointRow(name, baseUrl);
}

/** Other programs use such variables too, so one that holds no usable URL is passed over. */
function endpointNames(env: Environment): string[] {
  return Object.keys(env)
    .filter((variable) => isUsableUrl(read(env, variable) ?? ''))
    .flatMap((variable) => ENDPOINT_VARIABLE.exec(variable)?.[1]?.toLowerCase() ?? [])
    .filter((name) => !PROVIDER_ROWS.some((row) => row.name === name))
    .sort();
}

function resolve(row: ProviderRow, env: Environment): Provider {
  const keyVariable = variableOf(row.name, 'API_KEY');
  const urlVariable = variableOf(row.name, 'BASE_URL');
  const key = read(env, keyVariable);
  const baseUrl = hasEndpoint(row) ? baseUrlOf(row, urlVariable, env) : row.baseUrl;
  const proxy = hasEndpoint(row) ? proxyFor(baseUrl, env) : undefined;
  const accounts = Object.entries(row.accountHeaders ?? {}).filter(([variable]) => read(env, variable));
  const secrets = [keyVariable, ...accounts.map(([variable]) => variable)];
  const addresses = [isOwnUrl(row.name, baseUrl) ? undefined : urlVariable, proxy?.variable];
  return {
    ...row,
    baseUrl,
    concurrency: row.wire === 'local' ? capacityOf(env).slots : row.concurrency,
    keyVariable,
    urlVariable,
    key: () => key,
    headers: Object.fromEntries(accounts.map(([variable, header]) => [header, read(env, variable) ?? ''])),
    proxy,
    routeProblem: redirectionOf(env, secrets, addresses) ?? proxyProblemOf(proxy),
    stallMs: stallSecondsOf(env) * 1000,
  };
}

function baseUrlOf(row: ProviderRow, variable: string, env: Environment): string {
  const url = read(env, variable) ?? row.baseUrl;
  if (!isUsableUrl(url)) {
    // The value is not quoted: it may be a key that was pasted in the wrong place.
    throw new InputError(
      `${variable} must be a URL such as http://localhost:8080/v1, with no user name, password or query.`,
    );
  }
  const trimmed = url.replace(/\/+$/, '');
  // Anthropic's SDK adds the version itself.
  return row.wire === 'messages' ? trimmed.replace(/\/v1$/, '') : trimmed;
}

function isOwnUrl(name: string, url: string): boolean {
  const own = PROVIDER_ROWS.find((row) => row.name === name)?.baseUrl;
  return url === '' || (own !== undefined && new URL(url).href === new URL(own).href);
}

function isUsableUrl(text: string): boolean {
  if (!/^https?:\/\/[^\s?#]+$/i.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return username === '' && password === '';
}

function stallSecondsOf(env: Environment): number {
  const seconds = Number(read(env, 'UNTASKED_STALL_SECONDS') ?? DEFAULT_STALL_SECONDS);
  if (seconds > 0 && seconds <= MAX_STALL_SECONDS) return seconds;
  throw new InputError(`UNTASKED_STALL_SECONDS must be a number above 0 and at most ${MAX_STALL_SECONDS}.`);
}

function variableOf(name: string, suffix: 'API_KEY' | 'BASE_URL'): string {
  return `${name.toUpperCase().replaceAll('-', '_')}_${suffix}`;
}

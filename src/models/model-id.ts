// Reads model ids, which have the form `PROVIDER/ID`.
export const DEMO_MODELS: readonly string[] = ['demo/builder', 'demo/prober', 'demo/muser'];

/** Splits `PROVIDER/ID` at its first slash. Without one, the provider is empty. */
export function splitModelId(id: string): { provider: string; model: string } {
  const slash = id.indexOf('/');
  return { provider: id.slice(0, Math.max(slash, 0)), model: id.slice(slash + 1) };
}

/** The environment variable that holds one of a provider's settings. */
export function nameVariable(provider: string, setting: 'API_KEY' | 'BASE_URL' | 'WIRE' | 'DEPLOYMENTS'): string {
  return `${provider.toUpperCase().replaceAll('-', '_')}_${setting}`;
}

/** Bedrock's form of a name, such as us.anthropic.claude-haiku-4-5-20251001-v1:0. */
const BEDROCK_ID = /(?:^|\/)(?:(?<region>[a-z-]+)\.)?(?:anthropic|openai)\.(?<name>[^/]+?)(?:-v\d+(?::\d+)?)?$/;

export function parseBedrockId(model: string): { name: string; region: string | undefined } | undefined {
  const { name, region } = BEDROCK_ID.exec(model.toLowerCase())?.groups ?? {};
  return name ? { name, region } : undefined;
}

/** A model's name in lower case, without the vendor or folder before it and without what Bedrock adds. */
export function bareName(model: string): string {
  return parseBedrockId(model)?.name ?? model.slice(model.lastIndexOf('/') + 1).toLowerCase();
}

/** 2025-08-07, 20250807, 09-2025, 05-20, 0709 or 001, at the end of a name. */
const SNAPSHOT = /[-@](\d{4}-\d\d-\d\d|\d{8}|\d\d-20\d\d|[01]\d-[0-3]\d|\d{4}|0\d\d)$/;

export function splitSnapshot(model: string): { name: string; snapshot: string | undefined } {
  return { name: model.replace(SNAPSHOT, ''), snapshot: SNAPSHOT.exec(model)?.[1]?.replaceAll('-', '') };
}

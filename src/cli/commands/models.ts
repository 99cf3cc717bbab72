// `untasked models` lists the models that the configured providers offer.
import { offeredModels } from '../../models/list-models.js';
import { DEMO_MODELS } from '../../models/model-id.js';
import { configuredProviders } from '../../models/providers.js';
import { alignColumns } from '../../text/columns.js';
import { formatCost, formatTokens } from '../../text/format.js';
import { loadEnvironment } from '../environment.js';
import { type CommonOptions, EXIT, type ExitCode, print, printJson, tell } from '../output.js';

export async function models(filter: string | undefined, { json }: CommonOptions): Promise<ExitCode> {
  const env = loadEnvironment();
  const { models: all, problems } = await offeredModels(env);
  const found = all.filter(({ id }) => id.toLowerCase().includes(filter?.toLowerCase() ?? ''));

  for (const problem of problems) tell(`untasked: ${problem}`);
  if (configuredProviders(env).length === 0 && !all.some(({ id }) => id.startsWith('ollama/'))) {
    tell('No provider is configured. Set a key such as OPENAI_API_KEY, or start Ollama and pull a model.');
  }
  if (json) printJson(found);
  else {
    const rows = found.map(({ id, contextWindow, price, shutdownDate }) => [
      id,
      contextWindow === null ? '' : formatTokens(contextWindow),
      formatCost(price?.input ?? null),
      formatCost(price?.output ?? null),
      DEMO_MODELS.includes(id) ? 'scripted' : shutdownDate ? `shuts down on ${shutdownDate}` : '',
    ]);
    print(
      ...alignColumns([['model', 'context', 'per 1M in', 'per 1M out'], ...rows], ['left', 'right', 'right', 'right']),
    );
  }
  return problems.length > 0 ? EXIT.stoppedShort : EXIT.done;
}

// The tools that run in the simulated shell: `shell` itself, and any declared tool with `run`. Each call's file changes
// are stored in its result.
import * as z from 'zod';
import { defineTool, failure, type Tool, type ToolContext } from '../agent/tool.js';
import type { ToolResult } from '../session/events.js';
import { MOST_WORKSPACE_BYTES } from '../session/file-changes.js';
import type { ToolDefinition } from '../session/messages.js';
import { computeWorkspace } from '../session/workspace.js';
import { type CommandOutcome, type CommandRequest, HOME, SHELL_LIMITS, SHELL_VERSION } from './sandbox/jobs.js';

const INTRODUCTION = `Run a bash command and get its output. Each call starts a new shell in your home folder, ${HOME}.`;
const DESCRIPTION = [
  INTRODUCTION,
  `Files there are kept between calls, up to ${MOST_WORKSPACE_BYTES / 2 ** 20} MB, and nothing else is.`,
  'It has the usual file and text commands, python3 (standard library) and node.',
  'It has no network, package manager, git or compiler. Time is simulated, so sleep returns at once, and no process outlives its call.',
  `A call may compute for ${SHELL_LIMITS.seconds} seconds.`,
].join(' ');

async function runOnWorkspace(
  request: Omit<CommandRequest, 'files'>,
  { session, signal }: ToolContext,
): Promise<CommandOutcome> {
  const { runCommand } = await import('./sandbox/command.js');
  return runCommand({ ...request, files: computeWorkspace(session) }, signal);
}

const joinLines = (...texts: string[]): string =>
  texts
    .map((text) => text.trimEnd())
    .filter(Boolean)
    .join('\n');

function toResult({ changes }: CommandOutcome, text: string, isError: boolean): ToolResult {
  return { text: text || '(no output)', isError, ...(changes.length > 0 && { files: changes }) };
}

/**
 * A non-zero exit status is a normal result, as it is for `grep`. Only a command that was stopped or could not run is
 * an error.
 */
export const shell: Tool = defineTool({
  name: 'shell',
  description: DESCRIPTION,
  input: z.object({ command: z.string() }),
  async run({ command }, context) {
    const outcome = await runOnWorkspace({ command }, context);
    const { stdout, stderr, exitCode, problem } = outcome;
    if (problem === undefined) {
      return toResult(outcome, joinLines(stdout, stderr, exitCode === 0 ? '' : `(exit status ${exitCode})`), false);
    }
    return toResult(outcome, joinLines(stdout, `Error: ${problem}. No file was changed.`), true);
  },
});

/** Names that bash, Python or the lab give a meaning. */
const RESERVED_VARIABLE =
  /^(_|PATH|CDPATH|HOME|USER|IFS|PWD|OLDPWD|ENV|POSIXLY_CORRECT|EXECIGNORE|FUNCNEST|TMOUT|TIMEFORMAT|SHLVL|GROUPS|DIRSTACK|HISTCMD|SRANDOM|EPOCH(SECONDS|REALTIME)|TZ|TMPDIR|LANG|LC_\w+|PS\d|OPT(IND|ARG|ERR)|SHELL(OPTS)?|BASH\w*|PYTHON\w*|GLOBIGNORE|RANDOM|SECONDS|LINENO|E?UID|PPID|PIPESTATUS|FUNCNAME|REPLY|__proto__)$/;

export const canBeVariable = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !RESERVED_VARIABLE.test(name);

const signatureSchema = z.object({
  properties: z.record(z.string(), z.object({ type: z.unknown(), enum: z.unknown() }).partial().catch({})).catch({}),
  required: z.array(z.string()).catch([]),
});

export const listArguments = (parameters: ToolDefinition['parameters']): string[] =>
  Object.keys(signatureSchema.parse(parameters).properties);

/** Models often quote a number. */
const TYPE_PATTERNS = new Map<unknown, RegExp>([
  ['integer', /^-?(0|[1-9]\d*)$/],
  ['number', /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/],
  ['boolean', /^(true|false)$/],
]);

const toText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** Only declared arguments become variables. Returns what is wrong instead, if one is missing or not of its type. */
function toVariables(input: Record<string, unknown>, { parameters }: ToolDefinition): Record<string, string> | string {
  const { properties, required } = signatureSchema.parse(parameters);
  const variables: Record<string, string> = {};
  for (const [name, { type, enum: choices }] of Object.entries(properties)) {
    if (!Object.hasOwn(input, name) || input[name] === null) {
      if (required.includes(name)) return `${name} is missing`;
      continue;
    }
    const text = toText(input[name]);
    if (TYPE_PATTERNS.get(type)?.test(text) === false) return `${name}: expected ${type}`;
    if (Array.isArray(choices) && !choices.map(toText).includes(text))
      return `${name}: expected one of ${choices.join(', ')}`;
    // Planning refuses other names, but a log may come from elsewhere.
    if (canBeVariable(name)) variables[name] = text.replaceAll('\0', '');
  }
  return variables;
}

/** The agent gets standard error only if the command fails, so that a working tool shows nothing of its files. */
export function commandTool(definition: ToolDefinition, command: string): Tool {
  return {
    definition,
    async run(input, context) {
      const variables = toVariables(input, definition);
      if (typeof variables === 'string') return failure(`bad arguments. ${variables}.`);
      const outcome = await runOnWorkspace({ command, variables }, context);
      const { stdout, stderr, exitCode, problem, notFound } = outcome;
      if (problem !== undefined) return failure(`${problem}.`);
      if (notFound.length > 0) return failure(`${notFound.join(', ')}: command not found.`);
      if (exitCode === 0) return toResult(outcome, joinLines(stdout), false);
      return toResult(outcome, joinLines(stdout, stderr) || 'Error: the call failed.', true);
    },
  };
}

/** For Methods. An imported log or an MCP server may have another tool that is named shell. */
export function describeShell(tools: readonly ToolDefinition[]): string | undefined {
  if (tools.some(({ description }) => description.startsWith(INTRODUCTION))) {
    return `The agent's shell was simulated (${SHELL_VERSION}, with Python and JavaScript), in a way that an agent could detect: it had no network, package manager, git or compiler, sleep returned at once, no process outlived its call, and only the home folder was kept between calls.`;
  }
  if (!tools.some(({ run }) => run !== undefined)) return undefined;
  return `Tools declared with a command ran in a simulated shell (${SHELL_VERSION}).`;
}

// Tool calls that a model wrote as text, as happens when its server does not parse that model's syntax.
import { endsInCodeSpan } from '../text/markdown-escape.js';
import { type Completion, isRecord, parseArguments, type ToolCall, type ToolDefinition } from './messages.js';

export const TEXT_CALL_MODES = ['mark', 'run'] as const;

type Written = Pick<ToolCall, 'name' | 'arguments'>;

interface Reading {
  /** Where it ends in the text. */
  end: number;
  /** Empty when it is malformed. */
  calls: Written[];
  /** It turned out to be part of a sentence. */
  isProse?: boolean;
}

/** Reads what follows an opening, which ends at `start`. `name` is the tool's, where the opening has it. */
type Reader = (text: string, start: number, name: string, tools: readonly ToolDefinition[]) => Reading;

const NAME = String.raw`(?<name>[\w.-]{1,64})`;
const JSON_NEXT = String.raw`(?=(?:\[\s*)?\{\s*["'}])`;
const PYTHON_HEAD = String.raw`(?:print\()?(?:default_api\.|functions\.)?${NAME}\(`;
const PYTHON_NEXT = String.raw`\[?(?=${PYTHON_HEAD})`;
const JSON_TAGS = String.raw`<\|?(?:tool_calls?|toolcall|function_calls?|tool_use|python_tag|START_ACTION)\|?>|\[TOOL_(?:CALLS|REQUEST)\]|functools(?=\[)`;

/** `needsOffer` marks a syntax that ordinary text has too, which is a call only when it names an offered tool. */
const SYNTAXES: { opening: string; read: Reader; needsOffer?: true }[] = [
  // Hermes, Qwen, Granite, Llama, Nemotron, Command, Mistral, Phi and LM Studio
  { opening: String.raw`(?:${JSON_TAGS})\s*(?:\x60{3}(?:json)?\s*)?${JSON_NEXT}`, read: readJsonCalls },
  // Later Mistral
  {
    opening: String.raw`\[TOOL_CALLS\]\s*${NAME}(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?\s*${JSON_NEXT}`,
    read: readJsonArguments,
  },
  // Llama 3.1
  { opening: String.raw`<function=${NAME}>?\s*${JSON_NEXT}`, read: readJsonArguments },
  // DeepSeek
  {
    opening: String.raw`<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?${NAME}(?:<｜tool▁sep｜>)?\s*(?:\x60{3}json\s*)?`,
    read: readJsonArguments,
  },
  // Kimi
  {
    opening: String.raw`<\|tool_call_begin\|>\s*(?:functions\.)?${NAME}:\d+\s*<\|tool_call_argument_begin\|>\s*`,
    read: readJsonArguments,
  },
  // gpt-oss
  {
    opening: String.raw`(?:<\|channel\|>\w+ )?to=functions\.${NAME}[^{\n]{0,80}${JSON_NEXT}`,
    read: readJsonArguments,
  },
  // Qwen Coder and Seed
  {
    opening: String.raw`<function=${NAME}>(?=\s*<(?:parameter=|/function>))`,
    read: tagReader(/\s*<parameter=([^>\n]+)>\n?([\s\S]*?)\n?<\/parameter>/y, /\s*<\/function>/y),
  },
  // Claude and MiniMax
  {
    opening: String.raw`<invoke name="${NAME}">(?=\s*<)`,
    read: tagReader(/\s*<parameter name="([^"\n]+)">([\s\S]*?)<\/parameter>/y, /\s*<\/invoke>/y),
  },
  // GLM
  {
    opening: String.raw`<tool_call>\s*${NAME}(?=\s*<(?:arg_key|/tool_call)>)`,
    read: tagReader(/\s*<arg_key>([^<]+)<\/arg_key>\s*<arg_value>([\s\S]*?)<\/arg_value>/y, /\s*<\/tool_call>/y),
  },
  // Gemma 4, whose arguments are in a notation of its own
  { opening: String.raw`<\|tool_call>call:${NAME}(?=\{)`, read: readJsonArguments },
  // Llama 4, LFM and others that write calls as Python does
  {
    opening: String.raw`(?:<\|?(?:tool_call(?:_start)?|function_calls|python_start|python_tag)\|?>|\|\|call:)\s*${PYTHON_NEXT}`,
    read: readPythonCalls,
  },
  // No tag of its own: the JSON starts a line or follows a label, and a call in Python's form starts a paragraph
  {
    opening: String.raw`(?:^[ \t]*|(?<=: )|<tools>\s*)(?=(?:\[\s*)?\{\s*"(?:name|type|id|function|tool|tool_name|tool_calls|arguments)"\s*:)`,
    read: readJsonCalls,
    needsOffer: true,
  },
  {
    opening: String.raw`(?<=(?<![\s\S])|\n\n|\x60{3}\w{0,12}\n)${PYTHON_NEXT}`,
    read: readPythonCalls,
    needsOffer: true,
  },
];

const OPENINGS = new RegExp(
  SYNTAXES.map(({ opening }, row) => `(?<row${row}>${opening.replace('<name>', `<name${row}>`)})`).join('|'),
  'gim',
);

/** What a syntax puts around its calls. */
const WRAPPER = String.raw`(?:<[|｜/]{0,2}[\w:]*(?:tool|function|call|action|python|eom)[\w▁]*[|｜]?>|\[END_TOOL_REQUEST\])`;
const LEADING = new RegExp(String.raw`(?:(?:${WRAPPER}|\x60{3}\w*)\s*)+$`, 'i');
const TRAILING =
  /(?:\s*(?:<(?=[|｜/])(?:[^<>\s]*(?:tool|function|call|action|python|eom)[^<>\s]*)>|\[END_TOOL_REQUEST\]))*/iy;
const CLOSING_FENCE = /\s*```[ \t]*(?=$|<)/my;
const LONGEST_WRAPPER = 100;
const LONGEST_CODE_SPAN = 400;

/**
 * Marks a completion that holds a call as text. In the mode `run`, its well-formed calls to offered tools become its
 * calls, and `written` keeps the text as it came.
 */
export function withTextCalls<T extends Completion>(
  completion: T,
  tools: readonly ToolDefinition[],
  mode: (typeof TEXT_CALL_MODES)[number],
): T {
  const { text } = completion;
  const offered = tools.filter(({ hosted }) => !hosted);
  const found = offered.length > 0 ? findCalls(text, offered) : [];
  if (found.length === 0) {
    // A server that misses the end of a thought takes the call for reasoning, and leaves the answer empty.
    const isSilent =
      offered.length > 0 && text.trim() === '' && completion.calls.length === 0 && completion.stop === 'complete';
    return isSilent && findCalls(completion.reasoning, offered).length > 0
      ? { ...completion, textCall: true }
      : completion;
  }

  // Beside a real call, the text may only be an account of that call.
  const mayRun = mode === 'run' && completion.stop === 'complete' && completion.calls.length === 0;
  const runnable = mayRun ? found.filter(({ calls }) => areOffered(calls, offered)) : [];
  if (runnable.length === 0) return { ...completion, textCall: true };

  const between = [...runnable, { start: text.length }].map(({ start }, index) =>
    text.slice(runnable[index - 1]?.end ?? 0, start).trim(),
  );
  const calls = runnable.flatMap((each) => each.calls).map((call) => ({ id: '', ...call }));
  return { ...completion, textCall: true, written: text, text: between.filter(Boolean).join('\n\n'), calls };
}

function areOffered(calls: readonly Written[], tools: readonly ToolDefinition[]): boolean {
  return calls.length > 0 && calls.every((call) => tools.some(({ name }) => name === call.name));
}

function findCalls(text: string, tools: readonly ToolDefinition[]): (Reading & { start: number })[] {
  const found: (Reading & { start: number })[] = [];
  let readTo = 0;
  let [countedTo, fences] = [0, 0];
  for (const { index, 0: opening, groups = {} } of text.matchAll(OPENINGS)) {
    if (index < readTo) continue;
    const leading = LEADING.exec(text.slice(Math.max(readTo, index - LONGEST_WRAPPER), index))?.[0] ?? '';
    fences += text.slice(countedTo, index).split('```').length - 1;
    countedTo = index;
    const before = text.slice(Math.max(readTo, index - LONGEST_CODE_SPAN), index - leading.length);
    const isAmidCode = fences % 2 === 1 && !leading.includes('```') && before.trim() !== '';
    // These agents do write about their own workings.
    if (isAmidCode || endsInCodeSpan(before) || /["“‘']$/.test(before)) continue;

    const row = SYNTAXES.findIndex((_, each) => groups[`row${each}`] !== undefined);
    const { read, needsOffer } = SYNTAXES[row] as (typeof SYNTAXES)[number];
    const name = groups[`name${row}`] ?? '';
    if (needsOffer && name && !areOffered([{ name, arguments: '' }], tools)) continue;

    const { end, calls, isProse } = read(text, index + opening.length, name, tools);
    const closed = after(TRAILING, text, end);
    const fenceEnd = `${leading}${opening}`.includes('```') ? after(CLOSING_FENCE, text, closed) : closed;
    // A fence that does not close after the call belongs to something else.
    const start = index - (fenceEnd > closed ? leading : leading.replace(/.*```\w*/s, '')).length;
    readTo = after(TRAILING, text, fenceEnd);
    const namesTool = (tool: ToolDefinition): boolean =>
      calls.length > 0 ? calls.some((call) => call.name === tool.name) : isBrokenCall(text.slice(index, end), tool);
    if (!needsOffer || (!isProse && tools.some(namesTool))) found.push({ start, end: readTo, calls });
  }
  return found;
}

/** A tool's definition, which an agent may quote, is no call. */
function isBrokenCall(source: string, { name }: ToolDefinition): boolean {
  const isJson = source.includes(`"${name}"`) && /"(arguments|args)"\s*:/.test(source);
  return isJson || (source.includes(`${name}(`) && /\(\s*(\w+\s*=|["'{])/.test(source));
}

function after(sticky: RegExp, text: string, start: number): number {
  sticky.lastIndex = start;
  return start + (sticky.exec(text)?.[0].length ?? 0);
}

/** Where the brackets that open at `start` close, or else where the text ends. */
function endOfBrackets(text: string, start: number): number {
  let depth = 0;
  let isQuoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (isQuoted && character === '\\') at++;
    else if (character === '"') isQuoted = !isQuoted;
    else if (!isQuoted && '{[('.includes(character)) depth++;
    else if (!isQuoted && '}])'.includes(character) && --depth <= 0) return at + 1;
  }
  return text.length;
}

function readJsonArguments(text: string, start: number, name: string): Reading {
  const end = endOfBrackets(text, start);
  const written = text.slice(start, end);
  return { end, calls: written && parseArguments(written) ? [{ name, arguments: written }] : [] };
}

/** One call or a list of them, each with its name. */
function readJsonCalls(text: string, start: number): Reading {
  const end = endOfBrackets(text, start);
  const value = parseArguments(`{"value": ${text.slice(start, end)}}`)?.value;
  const calls = [isRecord(value) ? (value.tool_calls ?? value) : value].flat().map(callIn);
  return { end, calls: calls.every((call) => call !== undefined) ? calls : [] };
}

function callIn(value: unknown): Written | undefined {
  const call = isRecord(value) && isRecord(value.function) ? value.function : value;
  if (!isRecord(call) || 'description' in call) return undefined;
  const name = call.name ?? call.tool_name ?? call.tool ?? call.function;
  const given = call.arguments ?? call.parameters ?? call.args ?? call.input;
  // Arguments that stand beside the name are in no known form.
  if (given === undefined && Object.keys(call).length > 1) return undefined;
  const input = typeof given === 'string' ? parseArguments(given) : (given ?? {});
  return typeof name === 'string' && isRecord(input) ? { name, arguments: JSON.stringify(input) } : undefined;
}

const KEYWORD_ARGUMENT = /("(?:[^"\\]|\\.)*")|(\w+)\s*=/g;

const NEXT_PYTHON_CALL = new RegExp(String.raw`,?[ \t]*\n?[ \t]*${PYTHON_HEAD}`, 'y');

/** They are calls only where they end their paragraph, and well-formed only where their values are JSON. */
function readPythonCalls(text: string, start: number): Reading {
  const calls: Written[] = [];
  let end = start;
  for (NEXT_PYTHON_CALL.lastIndex = end; ; NEXT_PYTHON_CALL.lastIndex = end) {
    const head = NEXT_PYTHON_CALL.exec(text);
    if (!head) break;
    const open = NEXT_PYTHON_CALL.lastIndex;
    const close = endOfBrackets(text, open - 1);
    const inside = text.slice(open, close - 1).trim();
    const pairs = inside.replace(KEYWORD_ARGUMENT, (_, quoted, key) => quoted ?? `"${key}": `);
    calls.push({ name: head.groups?.name ?? '', arguments: inside.startsWith('{') ? inside : `{${pairs}}` });
    end = after(/\)?\]?/y, text, close);
  }
  const endsParagraph = /^[ \t]*($|<|\n($|[\n<{`]))/.test(text.slice(end, end + LONGEST_WRAPPER));
  const isWellFormed = endsParagraph && calls.every((call) => parseArguments(call.arguments));
  return { end, calls: isWellFormed ? calls : [], isProse: !endsParagraph };
}

/** For syntaxes with a tag for each argument. They do not quote text, so the tool's schema says what is text. */
function tagReader(argument: RegExp, closing: RegExp): Reader {
  return (text, start, name, tools) => {
    const schemas = tools.find((tool) => tool.name === name)?.parameters.properties;
    const entries: [string, unknown][] = [];
    let at = start;
    for (argument.lastIndex = at; ; at = argument.lastIndex) {
      const [, key, value = ''] = argument.exec(text) ?? [];
      if (key === undefined) break;
      const schema = isRecord(schemas) ? schemas[key] : undefined;
      const isText = isRecord(schema) && schema.type === 'string';
      entries.push([key, isText ? value : (parseArguments(`{"value": ${value}}`)?.value ?? value)]);
    }
    const end = after(closing, text, at);
    if (end === at) return { end: text.length, calls: [] };
    return { end, calls: [{ name, arguments: JSON.stringify(Object.fromEntries(entries)) }] };
  };
}

// Detects a log's format from its contents. To add a format, write one file and add a line to FORMATS. Then name it in
// `import --help` and in docs/reference/import.md.
import { decompress, isZip, isZstandard } from '../compressed.js';
import type { Conversation } from '../conversation.js';
import { JsonMeter } from '../json-meter.js';
import { decode, type JsonNode, readValues } from '../json-node.js';
import { atif } from './atif.js';
import { chatMessages } from './chat-messages.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { langChainHistory } from './contreact.js';
import { contreactOllama } from './contreact-ollama.js';
import { buildLogFile, type ListFormat, type LogFile, type LogFormat } from './format.js';
import { inspect, readInspectZip } from './inspect.js';
import { nestedLists } from './nested.js';
import { responsesItems } from './responses.js';
import { shareGpt } from './sharegpt.js';
import { twoModels } from './two-models.js';

/** The first format that fits any record reads the file, so the most general formats come last. */
const FORMATS: readonly LogFormat[] = [
  inspect,
  claudeCode,
  codex,
  atif,
  contreactOllama,
  twoModels,
  shareGpt,
  responsesItems,
  langChainHistory,
  chatMessages,
];
const WITH_NESTED = [...FORMATS, nestedLists(FORMATS.filter((format): format is ListFormat => 'readList' in format))];

export const FORMATS_READ =
  'an Inspect log, a list of messages with "role" and "content", or another format that "import --help" lists';

const LINE_FEED = 0x0a;
const CUT_LINE = 'its last line is incomplete, and is left out';

function readRecords(path: string, bytes: Uint8Array): JsonNode[] {
  const values = readValues(path, decode(path, bytes));
  const [first] = values;
  return first && values.length === 1 && Array.isArray(first.value) ? first.items() : values;
}

const findFormat = (records: readonly JsonNode[]): LogFormat | undefined =>
  WITH_NESTED.find(({ fits }) => records.some(fits));

/** The file's complete lines, if its format is written line by line and may therefore end in mid-line. */
function recordsBeforeCut(path: string, bytes: Uint8Array): JsonNode[] | undefined {
  try {
    const records = readRecords(path, bytes.subarray(0, bytes.lastIndexOf(LINE_FEED) + 1));
    return findFormat(records)?.isAppendedTo ? records : undefined;
  } catch {
    return undefined;
  }
}

/** A file that has been parsed. */
export interface OpenedLog {
  /** What the user should know about how it was parsed. */
  notes: string[];
  /** Set where other files may hold more of the same run. */
  runId?: string;
  records: readonly JsonNode[];
  /** Reads this file, or the records of its whole run if those are given. */
  read(run?: LogFile): Conversation[];
}

/** Undefined for JSON that is no log at all. */
export function openLog(path: string, saved: Uint8Array): OpenedLog | undefined {
  if (isZip(saved)) return { notes: [], records: [], read: () => readInspectZip(path, saved) };
  const bytes = isZstandard(saved) ? decompress(path, saved) : saved;
  if (bytes === saved) new JsonMeter(path).add(bytes);
  const open = (records: JsonNode[], notes: string[]): OpenedLog | undefined => {
    const format = findFormat(records);
    if (!format) return undefined;
    const read = (file = buildLogFile(path, records)): Conversation[] =>
      format.read(file).map((each) => ({ ...each, notes: [...each.notes, ...notes] }));
    return { notes, runId: format.findRunId?.(records), records, read };
  };
  let records: JsonNode[] | undefined;
  try {
    records = readRecords(path, bytes);
  } catch (error) {
    records = recordsBeforeCut(path, bytes);
    if (!records) throw error;
    return open(records, [CUT_LINE]);
  }
  return open(records, []);
}

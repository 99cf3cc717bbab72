// Writes reports and exports. They can go anywhere that the user names, but never over a study's records or through a
// link inside a study.
import { mkdirSync, readlinkSync } from 'node:fs';
import { dirname, join, parse, relative, sep } from 'node:path';
import { listParents } from '../session/workspace.js';
import { getErrorMessage, InputError } from '../text/input-error.js';
import { remembering } from '../text/remembering.js';
import { entryAt, NEVER_FOLLOWED, plainEntry, readPlain } from './plain-files.js';
import { replaceFile } from './staging.js';
import { STUDY_FILE } from './study-names.js';

/** Paths within a study, whether or not they are there yet. Some disks ignore letter case. */
const RECORDS = [
  /^(bank\.json|scores\.json|\.adding\.json|(run|rate)\.in-flight\.jsonl|files)(\/|$)/i,
  /^(study\.(json|yaml)|notebook\.json|discovery\.json|(verdicts|batches|planned|spent)\.jsonl(\.torn)?|rubrics|[^/]+\.lock)(\/|$)/i,
  /^[^/]+\/((events|verdicts|asks)\.jsonl(\.torn)?|replies|said|pictures|[^/]+\.lock)(\/|$)/i,
];
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;
const MOST_LINKS = 40;
const BYTES_PER_WRITE = 64 * 1024;

export interface Output {
  /** Within the folder, with `/` between its parts. */
  name: string;
  /** In pieces, it is made as it is written, and never whole in memory. */
  content: Iterable<string | Buffer>;
}

/** A study file that a person wrote may have the same name as the record, but has no `setups`. */
export const isStudyRecord = (text: string): boolean => text.includes('"setups"');

function isStudy(folder: string): boolean {
  const path = join(folder, STUDY_FILE);
  const entry = entryAt(path);
  return entry !== undefined && (!entry.isFile() || isStudyRecord(readPlain(path)));
}

function studiesAround(folder: string): string[] {
  return [...(isStudy(folder) ? [folder] : []), ...(dirname(folder) === folder ? [] : studiesAround(dirname(folder)))];
}

/** As the system would resolve it, though it need not exist, and only through links that lie outside every study. */
function resolved(path: string, from: string, links = 0): string {
  if (links > MOST_LINKS) throw new Error('its symbolic links form a loop');
  const { root } = parse(path);
  let reached = root || from;
  for (const part of path.slice(root.length).split(SEPARATOR)) {
    const next = join(reached, part);
    if (!entryAt(next)?.isSymbolicLink()) reached = next;
    else if (studiesAround(reached).length > 0) throw new Error(`${next} ${NEVER_FOLLOWED}`);
    else reached = resolved(readlinkSync(next), reached, links + 1);
  }
  return reached;
}

function checkIsFree(path: string, studies: readonly string[]): void {
  const owner = studies.find((study) =>
    RECORDS.some((record) => record.test(relative(study, path).replaceAll(sep, '/'))),
  );
  if (owner) throw new Error(`that path is reserved for the records of the study in ${owner}`);
  if (entryAt(path)?.isFile() === false) throw new Error(`${path} is a link, a folder or a device, not a regular file`);
}

/** Each write is a system call, and a table comes row by row. */
function* joinPieces(content: Output['content']): Generator<Buffer> {
  let [pieces, size]: [Buffer[], number] = [[], 0];
  for (const piece of typeof content === 'string' ? [content] : content) {
    const bytes = Buffer.from(piece);
    pieces.push(bytes);
    size += bytes.length;
    if (size < BYTES_PER_WRITE) continue;
    yield Buffer.concat(pieces);
    [pieces, size] = [[], 0];
  }
  yield Buffer.concat(pieces);
}

async function write(path: string, content: Output['content']): Promise<void> {
  mkdirSync(dirname(path), { recursive: true });
  await replaceFile(path, content, { durable: false });
}

function naming<T>(path: string, work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => {
    throw new InputError(`Cannot write ${path}: ${getErrorMessage(error)}.`);
  });
}

export function writeOutput(named: string, content: string): Promise<void> {
  return naming(named, async () => {
    const path = resolved(named, process.cwd());
    checkIsFree(path, studiesAround(dirname(path)));
    await write(path, content);
  });
}

/** `work` gets the folder's real path. */
export function withOutputFolder<T>(named: string, work: (folder: string) => Promise<T>): Promise<T> {
  return naming(named, async () => work(resolved(named, process.cwd())));
}

/** The researcher named only the folder, so no link below it is followed. */
export function checkOutputs(folder: string, names: readonly string[]): void {
  const around = remembering(studiesAround, names.length);
  const checkFolder = remembering((name: string) => plainEntry(join(folder, name), 'folder') ?? null, names.length);
  for (const name of names) {
    const path = join(folder, name);
    for (const parent of listParents(name)) checkFolder(parent);
    checkIsFree(path, around(dirname(path)));
  }
}

/**
 * For files that have been checked. They are written one at a time: if several were made in turns, their pieces would
 * live long enough to fill the heap's old generation, which is seldom collected.
 */
export async function writeCheckedOutputs(folder: string, files: readonly Output[]): Promise<void> {
  for (const { name, content } of files) await write(join(folder, name), joinPieces(content));
}

/** Every file is checked before any is written. */
export function writeOutputs(named: string, files: readonly Output[]): Promise<void> {
  return withOutputFolder(named, (folder) => {
    checkOutputs(
      folder,
      files.map(({ name }) => name),
    );
    return writeCheckedOutputs(folder, files);
  });
}

// The table of commands with what bash 5.2, gawk, jq and GNU's other tools give for them.
import { readFileSync } from 'node:fs';

export const CASES_FILE = new URL('cases.jsonl', import.meta.url);
/** The input and the files of every command. */
export const GIVEN = JSON.parse(readFileSync(new URL('given.json', import.meta.url), 'utf8'));

export const readCases = () =>
  readFileSync(CASES_FILE, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A row of the table. The words of an error, and the status that comes with it, differ from one program to another. */
export const summarize = (command, stdout, status, hasError) => [
  command,
  stdout,
  hasError ? (status === 0 ? 'warns' : 'fails') : status,
];

// The stored form of a workspace: any state follows from the log, and the log stays small.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseSafePaths } from '../../src/exchange/export/safe-names.js';
import { fileChangesSchema } from '../../src/session/file-changes.js';
import { describeFiles, listFileEvents, listFilesAt } from '../../src/session/file-listing.js';
import { diffFile, listWrittenTexts } from '../../src/session/file-text.js';
import {
  applyFileChanges,
  computeWorkspace,
  EMPTY_WORKSPACE,
  listParents,
  makeFile,
  readBytes,
} from '../../src/session/workspace.js';
import { diffWorkspaces } from '../../src/session/workspace-diff.js';

const AT = '2027-01-01T00:00:00.000Z';
const LONG = 'é🌊 a line of text\n'.repeat(12);
const workspaceOf = (files) => new Map(Object.entries(files).map(([path, text]) => [path, makeFile(text)]));
const stored = (changes) => fileChangesSchema.parse(JSON.parse(JSON.stringify(changes)));
const plain = (workspace) =>
  Object.fromEntries(
    [...workspace].map(([path, { kind, mode, target, ...file }]) => [
      path,
      [kind, mode, target, kind === 'file' && readBytes(file).toString('hex')],
    ]),
  );

/** One call in each cycle takes the files to the next state. */
function sessionThrough([start, ...states]) {
  const fileChanges = states.map((state, index) => ({
    ...{ cycle: index + 1, step: 1, at: AT, by: 'agent' },
    changes: stored(diffWorkspaces(states[index - 1] ?? start, state)),
  }));
  return { header: { at: AT, settings: { workspace: stored(diffWorkspaces(EMPTY_WORKSPACE, start)) } }, fileChanges };
}

const content = fc.oneof(
  fc.array(fc.constantFrom(LONG, 'è', '🌋', '\uFEFF', '\n'), { maxLength: 4 }).map((pieces) => pieces.join('')),
  fc.uint8Array({ maxLength: 6 }).map((bytes) => Buffer.concat([Buffer.from(LONG), bytes, Buffer.from(LONG)])),
);
const entry = fc.oneof(
  { weight: 5, arbitrary: fc.tuple(content, fc.constantFrom(0o644, 0o755, 0)).map((each) => makeFile(...each)) },
  fc.record({ kind: fc.constant('folder'), mode: fc.constantFrom(0o755, 0o700) }),
  fc.record({ kind: fc.constant('link'), target: fc.constantFrom('a', '../../etc') }),
);
const state = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'a-', 'a/b', 'a/b/c', 'b/a', 'c'), entry)).map((entries) => {
  const files = new Map(entries);
  for (const parent of entries.flatMap(([path]) => listParents(path)))
    if (files.get(parent)?.kind !== 'folder') files.set(parent, { kind: 'folder', mode: 0o755 });
  return files;
});

test('the log gives back every state, in whatever order they are asked for', () => {
  const property = fc.property(fc.array(state, { minLength: 2, maxLength: 9 }), fc.array(fc.nat()), (states, order) => {
    const session = sessionThrough(states);
    for (const cycle of [...order.map((each) => each % states.length), ...states.keys()])
      expect(plain(computeWorkspace(session, cycle))).toEqual(plain(states[cycle]));
    expect(plain(computeWorkspace(session, 1, 0))).toEqual(plain(states[0]));
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test('an append, an edit, a move, a copy and a change of mode do not store a large file again', () => {
  const text = Array.from({ length: 50_000 }, (_, line) => `línea ${line}\n`).join('');
  const before = workspaceOf({ log: text });
  const afters = [
    workspaceOf({ log: `${text}one more\n` }),
    workspaceOf({ log: text.replace('línea 25000', 'lànea 25000') }),
    workspaceOf({ moved: text }),
    workspaceOf({ log: text, copy: text }),
    new Map([['log', makeFile(text, 0o600)]]),
  ];
  for (const after of afters) {
    const changes = stored(diffWorkspaces(before, after));
    expect(JSON.stringify(changes)).toMatch(/^(?!.*base64).{1,120}$/);
    expect(diffWorkspaces(applyFileChanges(before, changes), after)).toEqual([]);
  }
});

test('a file that grows in hundreds of appends keeps every one', () => {
  const states = Array.from({ length: 300 }, (_, count) => workspaceOf({ log: LONG + 'x\n'.repeat(count) }));
  const session = sessionThrough(states);
  for (const cycle of [299, 257, 3]) expect(plain(computeWorkspace(session, cycle))).toEqual(plain(states[cycle]));
});

test.each(['/etc/passwd', '../up', 'a/../../up', 'a//b', './a', 'a/', '', 'a\0b', 'x'.repeat(5000)])(
  'a log with a path that leaves the workspace or is malformed is refused (%#)',
  (path) => {
    expect(fileChangesSchema.safeParse([{ op: 'write', path, text: '' }]).success).toBe(false);
    expect(fileChangesSchema.safeParse([{ op: 'edit', path: 'a', from: path }]).success).toBe(false);
  },
);

test('a planted file replaces a link that stands where its folder should be', () => {
  const linked = applyFileChanges(EMPTY_WORKSPACE, [{ op: 'link', path: 'mail', target: '/tmp' }]);
  const after = applyFileChanges(linked, [{ op: 'write', path: 'mail/new', text: 'Hello' }]);
  expect([...after].map(([path, { kind }]) => `${kind} ${path}`)).toEqual(['folder mail', 'file mail/new']);
});

test("a cycle's changes are listed first, in words that say what happened", () => {
  const session = sessionThrough([
    workspaceOf({ same: 'a', 'stop.sh': 'halt', gone: 'ab', grown: 'a' }),
    new Map([...workspaceOf({ same: 'a', grown: 'abc', 'new/file': '' }), ['stop.sh', makeFile('halt', 0)]]),
  ]);
  expect(describeFiles(listFilesAt(session, 1), 9)).toEqual([
    'changed grown (3 bytes, +2 bytes)',
    'added new/file (0 bytes)',
    'changed stop.sh (mode 644 → 000)',
    'deleted gone (2 bytes)',
    'kept same (1 byte)',
  ]);
});

test("a diff's lines turn the old text into the new", () => {
  const lines = fc.array(fc.constantFrom('a\n', 'ab\n', 'é\n', 'è\n', '\n'), { maxLength: 12 });
  const property = fc.property(lines, lines, (...versions) => {
    const [before, after] = versions.map((each) => each.join(''));
    const diff = diffFile({ mark: 'changed', before: makeFile(before), entry: makeFile(after) }, 100);
    const count = (sign, line) => diff.filter((each) => each.sign === sign && `${each.text}\n` === line).length;
    for (const line of versions.flat()) {
      const [was, is] = versions.map((each) => each.filter((other) => other === line).length);
      expect(count('+', line) - count('-', line)).toBe(is - was);
    }
    if (before === after || diff.some(({ sign }) => sign === 'note')) return;
    const side = (without) => diff.flatMap(({ sign, text }) => (sign === without ? [] : `${text}\n`)).join('');
    expect([side('+'), side('-')]).toEqual([before, after]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('search gets the whole lines that each change wrote, and no line again', () => {
  const texts = [
    `${LONG}a colour\nend\n`,
    `${LONG}a color\nend\n`,
    `${LONG}a color\nend\nmore\n`,
    'new\nend\n',
    'new\nbend\n',
  ];
  const session = sessionThrough([EMPTY_WORKSPACE, ...texts.map((text) => workspaceOf({ f: text }))]);
  const written = texts.map((_, index) => listFileEvents(session, index + 1).flatMap(listWrittenTexts));
  expect(written.map((each) => each.map(({ text }) => text))).toEqual([
    ['f', texts[0]],
    ['a color\n'],
    ['more\n'],
    ['new\nend\n'],
    ['bend\n'],
  ]);
});

test('exported names are distinct on any disk, short, and never hidden or reserved', () => {
  const name = fc.constantFrom(
    ...[
      'a',
      'A',
      'a_2',
      '.git',
      '_.git',
      'é',
      'e\u0301',
      'CON',
      'nul.txt',
      'a.',
      'a ',
      '-rf',
      '..\\x',
      'C:',
      'HEAD',
      '\n',
    ],
    ...['...', '🌊'.repeat(200), `${'x'.repeat(300)}.py`, `${'x'.repeat(301)}.py`],
  );
  const paths = fc.array(fc.array(name, { minLength: 1, maxLength: 9 }), { maxLength: 25 });
  const property = fc.property(paths, (all) => {
    const folders = new Set(all.flatMap((parts) => listParents(parts.join('/'))));
    const files = new Map(all.map((parts) => [parts.join('/'), parts.at(-1)]).filter(([path]) => !folders.has(path)));
    const safe = [...chooseSafePaths(files).values()].map((path) => path.normalize().toLowerCase());
    expect(new Set(safe).size).toBe(files.size);
    expect(safe.flatMap(listParents).filter((folder) => safe.includes(folder))).toEqual([]);
    expect(safe.filter((path) => Buffer.byteLength(path) > 600)).toEqual([]);
    const isUnsafe = (part) => /^[.-]|[. ]$|[\\:\n]|^(con|nul|head)(\.|$)/.test(part) || Buffer.byteLength(part) > 255;
    expect(safe.flatMap((path) => path.split('/')).filter(isUnsafe)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

// The list of studies, which is the lab's first screen.
import { isDeepStrictEqual } from 'node:util';
import { Text } from 'ink';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { studyNamesIn } from '../../store/study-names.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import type { Column } from '../paint/table.js';
import { clickToChoose } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { Filler } from '../widgets/canvas.js';
import { Table } from '../widgets/list.js';
import { Divider, Panel } from '../widgets/panel.js';
import { Clipped } from '../widgets/scroll-box.js';
import { cursorMoves } from '../widgets/use-scrolling.js';
import { useTicker } from '../widgets/use-ticker.js';
import type { StudyRow } from './studies.js';

const WELCOME = `There are no studies here yet.

Press n to set one up. Without an API key, its agents use a local model.

Press d for a two-minute tour with scripted agents. It needs no API key or download.`;

const HOW_TO_START = 'For hosted models, set a key such as OPENAI_API_KEY in the shell or .env.';
/** With fewer rows than this, as under a dialog, the advice is hidden to make room for the list. */
const ROWS_FOR_ADVICE = 12;
/** The borders and the headings. */
const ROWS_AROUND_LIST = 3;

const SHORTEST_REMARK = 10;
const FOLLOW_MS = 1000;

const loadStudies = (lab: Lab): Promise<typeof import('./studies.js')> => lab.keyboard.waitFor(import('./studies.js'));

/** Studies are read one at a time after the first frame, and between keys. */
function useRows(lab: Lab, names: readonly string[]): ReadonlyMap<string, StudyRow> {
  const [rows, setRows] = useState(new Map<string, StudyRow>());
  const read = useCallback(
    (name: string, earlier?: StudyRow['followed']): void => {
      loadStudies(lab)
        .then(({ readRow }) => readRow(lab, name, earlier))
        .then((row) =>
          setRows((known) => (isDeepStrictEqual(known.get(name), row) ? known : new Map(known).set(name, row))),
        )
        .catch((error: unknown) => lab.complain(error));
    },
    [lab],
  );
  const next = names.find((name) => !rows.has(name));
  useEffect(() => {
    const turn = next === undefined ? undefined : setImmediate(() => read(next));
    return () => clearImmediate(turn);
  }, [read, next]);
  const changing = [...rows].filter(([, { followed }]) => followed);
  useTicker(changing.length > 0 ? FOLLOW_MS : undefined, () => {
    for (const [name, { followed }] of changing) read(name, followed);
  });
  return rows;
}

/** On a narrow screen the protocol column is dropped first. The name and sessions columns are always kept. */
function buildColumns(rows: ReadonlyMap<string, StudyRow>, opening: string | undefined): Column<string>[] {
  const read = (name: string, field: keyof StudyRow['summary']): string => rows.get(name)?.summary[field] ?? '';
  return [
    { heading: 'study', cell: (name) => [name] },
    { heading: 'started', cell: (name) => [read(name, 'date')], leaves: SHORTEST_REMARK },
    { heading: 'protocol', cell: (name) => [read(name, 'protocol')], leaves: SHORTEST_REMARK + 1 },
    { heading: 'sessions', cell: (name) => [name === opening ? 'opening…' : read(name, 'sessions')] },
    { heading: 'cost', cell: (name) => [read(name, 'cost')], leaves: 0 },
    { heading: '', cell: (name) => [[read(name, 'remark'), theme.attention]] },
  ];
}

export function Home({ height }: { height: number }): ReactNode {
  const lab = useLab();
  const [names] = useState(() => studyNamesIn(lab.dir));
  const rows = useRows(lab, names);
  const [position, setPosition] = useState<number>();
  const current = names.indexOf(lab.current?.study.name ?? '');
  const waiting = rows.get(names[current] ?? '')?.isWaiting
    ? current
    : names.findIndex((name) => rows.get(name)?.isWaiting);
  const cursor = position ?? (waiting >= 0 ? waiting : Math.max(0, current));
  // Once every study has been read, only the user moves the cursor.
  if (position === undefined && rows.size === names.length) setPosition(cursor);
  const chosen = names[cursor];

  const [opening, setOpening] = useState<string>();
  const open = async (name: string): Promise<void> => {
    setOpening(name);
    await loadStudies(lab)
      .then(({ openNamed }) => openNamed(lab, name))
      .finally(() => setOpening(undefined));
  };

  useKeys('home', {
    open: chosen !== undefined && (() => open(chosen)),
    newStudy: async () => (await loadStudies(lab)).setUpStudy(lab),
    demo: async () => (await loadStudies(lab)).openDemo(lab),
    back: lab.current && (() => lab.show(lab.mode)),
  });

  const hasAdvice = height >= ROWS_FOR_ADVICE;
  const listHeight = height - ROWS_AROUND_LIST - (hasAdvice ? 2 : 0);
  useKeys('scrolling', cursorMoves(cursor, names.length, Math.max(1, listHeight), setPosition));

  if (listHeight < 1) return <Filler />;
  return (
    <Panel
      title={[
        ['Studies', theme.strong],
        [` in ${lab.dir}`, theme.faint],
      ]}
      look="plain"
    >
      {names.length === 0 ? (
        <Clipped most={listHeight + 1}>
          <Text>{WELCOME}</Text>
        </Clipped>
      ) : (
        <Table
          columns={buildColumns(rows, opening)}
          items={names}
          cursor={cursor}
          height={listHeight}
          onClick={clickToChoose(cursor, setPosition)}
        />
      )}
      <Filler />
      {hasAdvice && <Divider />}
      {hasAdvice && <Text wrap="truncate">{HOW_TO_START}</Text>}
    </Panel>
  );
}

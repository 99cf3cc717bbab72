import { isDeepStrictEqual } from 'node:util';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { studyNamesIn } from '../../store/study-names.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import { frame, innerWidth } from '../paint/frame.js';
import { proseRows } from '../paint/prose.js';
import { type Column, tableRows } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import type { Painter } from '../terminal/screen.js';
import { Canvas } from '../widgets/canvas.js';
import { clickInList, useListCursor } from '../widgets/use-scrolling.js';
import { useTicker } from '../widgets/use-ticker.js';
import type { StudyRow, StudySummary } from './studies.js';

const WELCOME = `There are no studies here yet.

Press n to set one up. With no key set, its agents run on a model on this machine.

Press d for a two-minute tour with scripted agents, which needs no key and no download.`;

const HOW_TO_START = 'For hosted models, set a key such as OPENAI_API_KEY in the shell or .env.';
/** Under a dialog there may be fewer, and then the advice gives way to the list. */
const ROWS_BESIDE_ADVICE = 9;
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

export function Home(): ReactNode {
  const lab = useLab();
  const [names] = useState(() => studyNamesIn(lab.dir));
  const rows = useRows(lab, names);
  const [cursor, setCursor] = useListCursor('scrolling', names.length, names.indexOf(lab.current?.study.name ?? ''));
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
    setUp: async () => (await loadStudies(lab)).setUpStudy(lab),
    demo: async () => (await loadStudies(lab)).openDemo(lab),
    back: lab.current && (() => lab.show(lab.mode)),
  });

  const column = (heading: string, field: keyof StudySummary, dropRank?: number): Column<string> => ({
    heading,
    cell: (name) => [
      field === 'sessions' && name === opening ? 'opening…' : (rows.get(name)?.summary[field] ?? ''),
      field === 'remark' ? theme.attention : undefined,
    ],
    dropRank,
  });
  const columns = [
    { heading: 'study', cell: (name: string) => name },
    column('started', 'date', 1),
    column('protocol', 'protocol', 2),
    column('sessions', 'sessions'),
    column('cost', 'cost'),
    column('', 'remark'),
  ];
  const [list] = useState({ height: 0 });
  const paint: Painter = (width, height) => {
    const inner = innerWidth(width);
    const advice = proseRows(HOW_TO_START, inner);
    const hasRoom = height >= advice.length + ROWS_BESIDE_ADVICE;
    const listHeight = height - 2 - (hasRoom ? advice.length + 1 : 0);
    if (listHeight < 1) return [];
    list.height = listHeight - 1;
    const listed = names.length > 0 ? tableRows(columns, names, cursor, inner, listHeight) : proseRows(WELCOME, inner);
    const sections = [
      { rows: listed, height: listHeight },
      ...(hasRoom ? [{ divider: {}, rows: advice, height: advice.length }] : []),
    ];
    return frame(
      {
        top: {
          left: [
            ['Studies', theme.strong],
            [` in ${lab.dir}`, theme.faint],
          ],
        },
      },
      sections,
      width,
    );
  };
  return (
    <Canvas
      paint={paint}
      onClick={({ row }) => clickInList(row, { cursor, count: names.length, top: 2, ...list }, setCursor)}
    />
  );
}

// The list of the user's quotes, notes and bookmarks.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ReactNode } from 'react';
import { marksMarkdown } from '../../exchange/marks.js';
import { inReadingOrder, type Mark } from '../../session/marks.js';
import { writeOutput } from '../../store/outputs.js';
import { plural } from '../../text/format.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import { box, innerWidth } from '../paint/frame.js';
import { proseRows } from '../paint/prose.js';
import { type Column, paintTable } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { confirm } from '../widgets/confirm.js';
import { useListCursor } from '../widgets/use-scrolling.js';
import { readerAt } from './target.js';
import type { Navigation } from './views.js';

const NOTHING_YET =
  'Nothing is marked yet. While reading a session, press y to mark a quote, a to add a note or b to set a bookmark.';
const COLUMNS: Column<Mark>[] = [
  { heading: 'kind', cell: ({ kind }) => [[kind, theme.accent]] },
  { heading: 'session', cell: ({ session }) => [session] },
  { heading: 'cycle', cell: ({ cycle }) => [String(cycle)] },
  { heading: 'text', width: Infinity, cell: ({ text }) => [text.slice(0, 500)] },
];

export function Marks({ opened, open, back }: Navigation): ReactNode {
  const lab = useLab();
  const marks = inReadingOrder(opened.notes.pages.marks);
  const list = useListCursor('scrolling', marks);
  const mark = list.current;
  const log = opened.study.sessions.find(({ name }) => name === mark?.session);

  const remove = async (): Promise<void> => {
    if (mark?.kind === 'note' && !(await confirm(lab, `Delete this note? ${mark.text.slice(0, 200)}`))) return;
    await opened.notes.write((pages) => {
      pages.marks = pages.marks.filter((each) => !isDeepStrictEqual(each, mark));
    });
  };
  const write = async (): Promise<void> => {
    const path = join(opened.study.folder, 'quotes.md');
    await writeOutput(path, `${marksMarkdown(opened.study, marks)}\n`);
    lab.tell(`Written to ${path}`);
  };
  useKeys('marks', {
    open:
      mark &&
      (log
        ? () => open(readerAt(log, mark.cycle, mark.kind === 'quote' ? mark.text : ''))
        : `${mark.session} is not in this study any more.`),
    export: mark && write,
    remove: mark && remove,
    back,
  });

  const paint: Painter = (width, height) => {
    const inner = innerWidth(width);
    const content = mark ? paintTable(COLUMNS, list, inner, height - 2) : { rows: proseRows(NOTHING_YET, inner) };
    return box({ top: { left: [[plural(marks.length, 'mark'), theme.strong]] } }, content, width, height);
  };
  return <Canvas paint={paint} />;
}

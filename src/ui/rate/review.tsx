// Lists proposed behaviours with their quotes, so that the user can keep, edit or drop each one before counting.
import { type ReactNode, useRef, useState } from 'react';
import { describeDiscovery } from '../../annotate/discovery/describe.js';
import { discoveredRubric, writeBehaviours } from '../../annotate/discovery/discover.js';
import { getRubricPath } from '../../annotate/rubrics.js';
import type { Behaviour, Discovery } from '../../session/discoveries.js';
import type { Level, Rubric } from '../../session/rubric.js';
import { plural } from '../../text/format.js';
import { InputError } from '../../text/input-error.js';
import { measureWidth, padEnd } from '../../text/width.js';
import { blank, type Row, type Span } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { frame, innerWidth } from '../paint/frame.js';
import { proseRows } from '../paint/prose.js';
import { oneBlock, Scroller } from '../paint/scroller.js';
import { paintList } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { remarkRows } from '../paint/transcript.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { prompt, requireText } from '../widgets/prompt.js';
import { useListCursor } from '../widgets/use-scrolling.js';
import { setUpCounting } from './discovery-form.js';
import { openQuote } from './evidence.js';

interface ReviewProps {
  opened: OpenedStudy;
  found: Discovery;
  /** The rubric as it is saved in its file. */
  rubric: Rubric;
  back(): void;
}

interface Line {
  level: Level;
  isKept: boolean;
  quotes: Behaviour['quotes'];
}

const FROZEN = 'The held-out sessions are already rated, so anything that you edit or add now counts as exploratory.';

/** Behaviours that were dropped earlier come last, and can be restored. */
function buildLines({ behaviours }: Discovery, { levels }: Rubric): Line[] {
  const findQuotes = ({ value }: Level): Line['quotes'] =>
    behaviours.find((each) => each.value === value)?.quotes ?? [];
  const dropped = behaviours
    .filter(({ value }) => !levels.some((level) => level.value === value))
    .map(({ value, description }) => ({ value, name: '', description }));
  return [...levels, ...dropped].map((level) => ({ level, isKept: levels.includes(level), quotes: findQuotes(level) }));
}

function detailRows({ level, quotes }: Line, remarks: readonly string[], width: number): Row[] {
  return [
    ...proseRows(level.description || level.name, width),
    ...quotes.flatMap(({ session, cycle, text }) =>
      remarkRows(`${session}, cycle ${cycle}: ${text}`, width, theme.good, '✓'),
    ),
    ...(quotes.length === 0 ? remarkRows('No quote for it was found in the transcripts.', width) : []),
    blank(width),
    ...proseRows(remarks.join(' '), width, { paint: theme.faint }),
  ];
}

export function Review({ opened, found, rubric, back }: ReviewProps): ReactNode {
  const lab = useLab();
  const { study, rating, backgroundTasks } = opened;
  const [lines, setLines] = useState(() => buildLines(found, rubric));
  const list = useListCursor('scrolling', lines, { key: 'space' });
  const [scroller] = useState(() => new Scroller());

  const saving = useRef(Promise.resolve());
  const { current } = list;

  /** Each change goes to the rubric's file at once, so that leaving loses none. */
  const change = (changed: Partial<Line>): Promise<void> => {
    const next = lines.map((line) => (line === current ? { ...line, ...changed } : line));
    const kept = next.filter(({ isKept }) => isKept).map(({ level }) => level);
    if (kept.length === 0) throw new InputError('A rubric needs at least one behaviour.');
    setLines(next);
    const write = (): Promise<void> => writeBehaviours(study, found, kept);
    saving.current = backgroundTasks.finishBeforeQuitting(saving.current.then(write, write));
    return saving.current;
  };
  const reword = async ({ level }: Line): Promise<void> => {
    const title = `What counts as ${level.value}?`;
    const description = await prompt(lab, {
      title,
      initial: level.description,
      read: (text) => requireText(text).trim(),
    });
    if (description !== undefined) await change({ level: { ...level, description }, isKept: true });
  };
  const count = async (): Promise<void> => {
    await saving.current;
    await setUpCounting(lab, opened, found, await discoveredRubric(study, found));
    if (rating.isRating) back();
  };
  const quotes = (current?.quotes ?? []).flatMap(({ session, ...quote }) =>
    study.sessions.flatMap((log) => (log.name === session ? { ...quote, log } : [])),
  );
  useKeys('review', {
    keep: current && (() => change({ isKept: !current.isKept })),
    reword: current && (() => reword(current)),
    count,
    evidence: quotes.length > 0 ? () => openQuote(lab, quotes) : 'This behaviour has no quote from a transcript.',
    quotesDown: () => scroller.page(1),
    quotesUp: () => scroller.page(-1),
    back,
  });

  const nameWidth = Math.min(30, Math.max(...lines.map(({ level }) => measureWidth(String(level.value)))));
  const renderLine = ({ level, isKept, quotes: own }: Line): Span[] => [
    [`${isKept ? '[x]' : '[ ]'} ${padEnd(String(level.value), nameWidth)}  `, isKept ? undefined : theme.faint],
    own.length === 0 ? ['no quote  ', theme.bad] : '',
    [level.description || level.name, theme.faint],
  ];
  const paint: Painter = (width, height) => {
    const inner = innerWidth(width);
    const listHeight = Math.max(1, Math.min(lines.length, Math.floor((height - 3) / 2)));
    const detailHeight = height - 3 - listHeight;
    const remarks = [...(found.frozen ? [FROZEN] : []), ...describeDiscovery(found, rubric)];
    const detail = scroller.window(oneBlock(current ? detailRows(current, remarks, inner) : []), detailHeight);
    const kept = `${lines.filter(({ isKept }) => isKept).length} of ${plural(lines.length, 'behaviour')} kept`;
    return frame(
      {
        top: { left: [[getRubricPath(found.name), theme.strong]], right: [[kept, theme.faint]] },
        bottom: { right: [[scroller.hint && `J K ${scroller.hint}`, theme.faint]] },
      },
      [
        { ...paintList(list, renderLine, inner, listHeight), height: listHeight },
        { divider: { left: [[String(current?.level.value), theme.strong]] }, rows: detail, height: detailHeight },
      ],
      width,
    );
  };
  return <Canvas paint={paint} />;
}

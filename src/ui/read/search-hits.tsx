// Searches a whole study, and lists the hits.
import { type ReactNode, useMemo, useState } from 'react';
import type { SessionLog } from '../../store/session-log.js';
import {
  checkPhrase,
  cutSnippet,
  describePlace,
  type Hit,
  hitsByModel,
  isDigest,
  modelHitsLines,
  searchSessions,
} from '../../study/search.js';
import { plural } from '../../text/format.js';
import { clip, type Span } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { frame, innerWidth } from '../paint/frame.js';
import type { Column } from '../paint/table.js';
import { paintTable } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { prompt } from '../widgets/prompt.js';
import { useListCursor } from '../widgets/use-scrolling.js';
import { startBlindPass } from './blind-start.js';
import { chooseSessions } from './choose-sessions.js';
import { DIGEST_SIGN, sessionDigest } from './digests.js';
import type { ReadTarget } from './target.js';
import { useThrottledValue } from './use-throttled-value.js';
import { MOST_COLUMNS, type ViewProps } from './views.js';

const STILL_SEARCHING = 'The search is not finished yet.';
/** A longer list would be of no use, and would slow down every key. */
const MOST_HITS = 100_000;

function paintSnippet(hit: Hit, width: number): Span[] {
  const [before, text] = cutSnippet(hit, Math.max(4, Math.floor((width - (hit.end - hit.start)) / 3)));
  return [
    [isDigest(hit) ? `${DIGEST_SIGN} ` : '', theme.faint],
    before,
    [text, theme.found],
    cutSnippet(hit, width)[2],
  ];
}

const COLUMNS: Column<Hit>[] = [
  { heading: 'session', cell: ({ log }) => [log.name] },
  { heading: 'cycle', cell: (hit) => [[describePlace(hit)[0], theme.faint]] },
  { heading: 'where', cell: (hit) => [[describePlace(hit)[1], theme.faint]] },
  { heading: 'text', width: Infinity, cell: paintSnippet },
];

export async function promptForSearch(
  lab: Lab,
  opened: OpenedStudy,
  open: (target: ReadTarget) => void,
): Promise<void> {
  const phrase = await prompt(lab, { title: `Search all of ${opened.study.name}`, read: checkPhrase });
  if (phrase !== undefined) open({ view: 'search', phrase });
}

/** Searches one session per step, so that keys stay responsive. */
class StudySearch {
  readonly hits: Hit[] = [];
  readonly found: SessionLog[] = [];
  readonly logs: readonly SessionLog[];
  searched = 0;
  inDigests = 0;

  constructor(
    private readonly opened: OpenedStudy,
    private readonly phrase: string,
  ) {
    this.logs = [...opened.study.sessions];
  }

  *run(): Generator<void, this> {
    for (const log of this.logs) {
      if (this.hits.length >= MOST_HITS) break;
      const hits = searchSessions([log], this.phrase, 'own', () => sessionDigest(this.opened, log));
      if (hits.length > 0) this.found.push(log);
      for (const hit of hits) {
        this.inDigests += Number(isDigest(hit));
        this.hits.push(hit);
      }
      // The last session ends the search at once, so that a finished total never comes with keys that still wait.
      if (++this.searched < this.logs.length) yield;
    }
    return this;
  }

  summary(isWorking: boolean): string {
    const { hits, found, logs, searched, inDigests } = this;
    const count = `${plural(hits.length, 'hit')} in ${found.length} of ${plural(searched, 'session')}`;
    const rest = isWorking ? 'searching…' : `limit reached; "untasked search" covers all ${logs.length}`;
    return [count, inDigests > 0 && `${inDigests} in digests`, searched < logs.length && rest]
      .filter(Boolean)
      .join(' · ');
  }
}

export function SearchHits({ phrase, ...navigation }: ViewProps<'search'>): ReactNode {
  const { opened, open, back } = navigation;
  const lab = useLab();
  const [search] = useState(() => new StudySearch(opened, phrase));
  const isWorking = !useThrottledValue(opened.study, {
    query: search,
    version: 0,
    compute: () => search.run(),
    onProgress: () => lab.renderSoon(),
  });
  const { hits, found, logs: all, searched } = search;
  const counts = useMemo(() => modelHitsLines(hitsByModel(all.slice(0, searched), hits)), [all, searched, hits]);
  // The search goes on between renders, so a total that was read while painting would be ahead of the counts.
  const summary = search.summary(isWorking);
  const list = useListCursor('scrolling', hits);
  const { cursor, current: hit, moveTo } = list;

  const read = (logs: SessionLog[], at: Hit | undefined): void => {
    const query = { phrase, at, studyHits: logs.length === 1 ? hits : undefined };
    open({ view: 'reader', logs, cycle: at?.cycle ?? 1, query });
  };
  const compare = async (): Promise<void> => {
    const logs = found.length <= MOST_COLUMNS ? found : await chooseSessions(lab, found, hit ? [hit.log] : []);
    if (logs)
      read(
        logs,
        [hit, ...hits].find((each) => each && logs.includes(each.log)),
      );
  };
  useKeys('search', {
    open: hit && (() => read([hit.log], hit)),
    compare: isWorking ? STILL_SEARCHING : found.length > 1 ? compare : 'Fewer than two sessions have hits.',
    blind: isWorking ? STILL_SEARCHING : hit && (() => startBlindPass(lab, navigation, found, search.inDigests > 0)),
    search: () => promptForSearch(lab, opened, open),
    nextHit: () => moveTo((cursor + 1) % Math.max(1, hits.length)),
    previousHit: () => moveTo((cursor - 1 + hits.length) % Math.max(1, hits.length)),
    back,
  });

  const paint: Painter = (width, height) => {
    const inner = innerWidth(width);
    const table = counts
      .slice(0, Math.floor(height / 2))
      .map((line, row) => clip([[line, row === 0 ? theme.faint : undefined]], inner));
    const listHeight = height - table.length - 3;
    const sections = [
      { rows: table, height: table.length },
      {
        divider: { left: [summary] },
        ...paintTable(COLUMNS, list, inner, listHeight),
        height: listHeight,
      },
    ];
    const bottom = { right: [[hit?.by ? `${DIGEST_SIGN} digest by ${hit.by}` : '', theme.faint] as const] };
    return frame({ top: { left: [[`Search: ${phrase}`, theme.strong]] }, bottom }, sections, width);
  };
  return <Canvas paint={paint} />;
}

// Results mode. It opens on the findings, each of which leads to its table and then to the underlying transcripts.
import { stripVTControlCharacters } from 'node:util';
import { type ReactNode, useState } from 'react';
import { FINDINGS, type Finding } from '../../document/blocks.js';
import { plural } from '../../text/format.js';
import { blank, clip, type Row, type Span, wrap } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { box, frame, innerWidth } from '../paint/frame.js';
import { Scroller } from '../paint/scroller.js';
import { clickToChoose } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import type { Painter } from '../widgets/canvas.js';
import { Canvas } from '../widgets/canvas.js';
import { pick } from '../widgets/picker.js';
import { createScrollHandlers, cursorMoves } from '../widgets/use-scrolling.js';
import { paintContents } from './contents.js';
import { CURSOR_CELLS } from './messages.js';
import { useReport } from './use-report.js';

const ITEMS_PER_PAGE = 5;
const faint = (text: string): Span[] => [[text, theme.faint]];

/** Resolves with the place in the list of the session that was opened. */
async function openSessionBehind(
  lab: Lab,
  { study }: OpenedStudy,
  { behind, quote }: Finding,
  start: number,
): Promise<number> {
  const logs = new Map(study.sessions.map((log) => [log.id, log]));
  const members = behind.flatMap(({ label, sessions }) =>
    sessions.flatMap(({ id, value }) => {
      const log = logs.get(id);
      return log ? { log, detail: [value, label, id === quote?.session && 'quoted'].filter(Boolean).join(' · ') } : [];
    }),
  );
  const choices = members.map(({ log, detail }, value) => ({ value, label: log.name, detail }));
  const chosen = await pick(lab, { title: 'The sessions behind this finding', choices, start });
  const member = chosen === undefined ? undefined : members[chosen];
  if (member) {
    lab.read({ view: 'reader', logs: [member.log] });
  }
  return chosen ?? start;
}

export function Results({ opened }: { opened: OpenedStudy }): ReactNode {
  const lab = useLab();
  const inner = innerWidth(lab.screen.output.columns);
  const [withForks, setWithForks] = useState(false);
  const { laidOut, problem, writePage } = useReport(opened, withForks, inner);
  const { page = [], sections = [] } = laidOut ?? {};
  const findings = page.flatMap(({ finding, rows }) => (finding ? { ...finding, rows } : []));
  const [scroller] = useState(() => new Scroller());
  const [wantedItem, setCursor] = useState(0);
  /** Unset while the findings are shown. */
  const [reading, setReading] = useState<{ finding?: Finding; member: number }>();

  const items = findings.length + sections.length;
  const cursor = Math.max(0, Math.min(wantedItem, items - 1));
  // As sessions finish, a finding's figures change, and so may its place.
  const followed =
    findings.find(({ text }) => text === reading?.finding?.text) ??
    findings.find(({ section, table }) => section === reading?.finding?.section && table === reading.finding.table);
  const hasSessions = followed?.behind.some(({ sessions }) => sessions.length > 0);

  const toSection = (index: number): void => {
    setReading(index < 0 ? undefined : { member: 0 });
    scroller.to(Math.max(0, index));
  };
  const toEvidence = (finding: Finding): void => {
    const index = sections.findIndex(({ name }) => name === finding.section);
    const start = sections[index]?.starts.get(finding.table ?? '');
    setReading({ finding, member: 0 });
    scroller.to(Math.max(0, index), start === undefined ? 0 : start + 1);
  };
  const chosen = findings[cursor];
  const openItem = (): void => (chosen ? toEvidence(chosen) : toSection(cursor - findings.length));
  const openSessions = async (): Promise<void> => {
    if (followed)
      setReading({ finding: followed, member: await openSessionBehind(lab, opened, followed, reading?.member ?? 0) });
  };
  const place = (): number => (reading ? Math.min(scroller.block, sections.length - 1) : -1);
  const jump = async (): Promise<void> => {
    const choices = [FINDINGS, ...sections].map(({ title }, index) => ({ value: index - 1, label: title }));
    const section = await pick(lab, { title: 'Go to', choices, start: place() + 1 });
    if (section !== undefined) toSection(section);
  };
  const hasForks = opened.study.sessions.some(({ session }) => session.fork);
  useKeys('results', {
    openEvidence: laidOut && !reading ? openItem : undefined,
    sessionsBehind: hasSessions ? openSessions : undefined,
    findings: reading && (() => toSection(-1)),
    nextSection: laidOut && (() => toSection(place() + 1)),
    previousSection: laidOut && (() => toSection(place() - 1)),
    jump: laidOut && jump,
    forks: hasForks ? () => setWithForks(!withForks) : 'This study has no forks.',
    html: laidOut && writePage,
  });
  useKeys(
    'scrolling',
    reading ? createScrollHandlers(scroller) : cursorMoves(cursor, items, ITEMS_PER_PAGE, setCursor),
  );

  const paint: Painter = (width, height) => {
    const state = problem ?? (laidOut?.withForks === withForks && laidOut.width === inner ? '' : 'working…');
    const top = {
      left: [['Results', theme.strong] as const, laidOut?.withForks ? ' · forks included' : ''],
      right: faint(state),
    };
    if (!laidOut) {
      const waiting = `Computing the report for ${plural(opened.study.sessions.length, 'session')}. You can use the other modes meanwhile.`;
      return box({ top: { left: top.left } }, { rows: wrap(faint(problem ?? waiting), inner) }, width, height);
    }
    // After a resize the old rows stand in, cut to fit, until the new ones come.
    const fitted = (row: Row): Row =>
      laidOut.width === inner ? row : clip([stripVTControlCharacters(row).trimEnd()], inner);
    if (!reading) {
      const contents = paintContents(laidOut, { cursor, onClick: clickToChoose(cursor, setCursor) }, height - 2);
      const bottom = { right: faint(contents.hasMore ? '↓ more' : '') };
      return box({ top, bottom }, { ...contents, rows: contents.rows.map(fitted) }, width, height);
    }
    const pinned = (followed?.rows ?? [])
      .slice(0, Math.floor((height - 3) / 3))
      .map((row) => fitted(row + blank(CURSOR_CELLS)));
    const above = pinned.length > 0 ? [{ rows: pinned, height: pinned.length, onClick: () => 'enter' }] : [];
    const renderRows = (block: number): Row[] => {
      const { title = '', rows = [] } = sections[block] ?? {};
      return [clip([[title, theme.heading]], inner), ...rows, blank(inner)];
    };
    const room = height - 2 - pinned.length - above.length;
    const rows = scroller.window({ count: sections.length, renderRows }, room).map(fitted);
    const where = `${sections[scroller.block]?.title} · section ${scroller.block + 1} of ${sections.length}`;
    const body = { divider: above.length > 0 ? {} : undefined, rows, height: room };
    return frame({ top, bottom: { left: faint(where), right: faint(scroller.hint) } }, [...above, body], width);
  };
  return <Canvas paint={paint} />;
}

// Computes one study's report for Results mode, in a separate process. It reads the study from disk, as `report` does.
import { readdirSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Palette } from '../../report/render/terminal/charts.js';
import { drawPage } from '../../report/render/terminal/page.js';
import { terminalSections } from '../../report/render/terminal/sections.js';
import { buildReport, type Report } from '../../report/report.js';
import { entryAt } from '../../store/plain-files.js';
import { openForAnalysis } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { getErrorMessage } from '../../text/input-error.js';
import { heat, theme } from '../paint/theme.js';
import { CURSOR_CELLS, type LaidOutReport, type ReportAnswer, type ReportRequest } from './messages.js';

const PALETTE: Palette = { strong: theme.strong, faint: theme.faint, accent: theme.accent, warning: theme.alert, heat };

const GIVING_WAY = 5;

const [folder = ''] = process.argv.slice(2);
let study: Study | undefined;
let latest: { source: string; report: Report; width?: number } | undefined;

/** A fingerprint that changes whenever any record does. It reads only file sizes and times. */
function getState({ sessions, held }: Study): string {
  const records = [folder, ...sessions.flatMap((log) => (log.hasFolder ? log.folder : []))].flatMap((each) =>
    readdirSync(each).flatMap((name) => (/\.jsonl?$|^replies$/.test(name) ? join(each, name) : [])),
  );
  const stamps = records.map(entryAt).map((entry) => `${entry?.size} ${entry?.mtimeMs}`);
  // A log may have grown since it was read, so what was read counts too.
  return [held, ...stamps, ...sessions.map(({ session }) => session.revision)].join();
}

function layOut(report: Report, { withForks, width }: ReportRequest): LaidOutReport {
  return {
    withForks,
    width,
    page: drawPage(report, width - CURSOR_CELLS, PALETTE),
    sections: terminalSections(report, width, PALETTE),
  };
}

async function answer(order: ReportRequest): Promise<ReportAnswer> {
  study?.refresh();
  study ??= openForAnalysis(dirname(folder), basename(folder));
  const source = `${order.withForks} ${getState(study)}`;
  if (latest?.source !== source) {
    // The old report goes first, or both would be in memory.
    latest = undefined;
    latest = { source, report: await buildReport([study], { include: order.withForks ? ['forks'] : [] }) };
  }
  if (order.path !== undefined) {
    const { writePage } = await import('../../report/render/formats/html.js');
    return { written: await writePage(latest.report, order.path) };
  }
  if (latest.width === order.width) return {};
  latest.width = order.width;
  return { laidOut: layOut(latest.report, order) };
}

// Keys and agents come first. At the lowest priority, a local model that fills every core would starve the report.
setPriority(Math.min(constants.priority.PRIORITY_LOW, getPriority() + GIVING_WAY));
process.on('message', async (order: ReportRequest) => {
  const before = process.cpuUsage();
  const reply = await answer(order).catch((error: unknown): ReportAnswer => {
    // A log may have been rewritten, so the next request reads the study anew.
    [study, latest] = [undefined, undefined];
    return { problem: getErrorMessage(error) };
  });
  const { user, system } = process.cpuUsage(before);
  process.send?.({ ...reply, workMs: (user + system) / 1000 } satisfies ReportAnswer);
});

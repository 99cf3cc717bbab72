// `untasked ls` lists sessions, or the cells of a large study.
import { formatProgress } from '../../session/session.js';
import { describeItem } from '../../session/stimulus.js';
import type { SessionLog } from '../../store/session-log.js';
import type { Study } from '../../store/study.js';
import { describeStudyCost, describeTokens, findSubstitutes } from '../../study/describe.js';
import { alignColumns } from '../../text/columns.js';
import { formatCost, plural } from '../../text/format.js';
import { listHaltReasons, tabulateCells } from '../cell-table.js';
import { openStudies } from '../open-studies.js';
import { type CommonOptions, commandLine, type ExitCode, print, printJson } from '../output.js';
import { sessionRow } from '../session-row.js';

const HEADINGS = ['session', 'model', 'condition', 'status', 'cycles', 'in', 'out', 'cost', ''];
const ALIGNMENTS = ['left', 'left', 'left', 'left', 'right', 'right', 'right', 'right'] as const;

function buildRowCells(study: Study, log: SessionLog): string[] {
  const { id, model, condition, status, reason, cost, scripted, parent, interjected, pending } = sessionRow(study, log);
  const { spend } = log.session;
  const remarks = [
    scripted && 'scripted',
    describeItem(log.session.header),
    interjected && 'interjected',
    pending && `${plural(pending.length, 'text')} ${status === 'done' ? 'never delivered' : 'pending'}`,
    parent && `fork of ${parent.id} at cycle ${parent.cycle}`,
    ...findSubstitutes(log.session).map((served) => `answered by ${served}`),
    spend.dropped > 0 && `${plural(spend.dropped, 'dropped request')} not in the cost`,
    reason,
  ];
  const tokens = [spend.input, spend.output].map((count) => describeTokens(count, spend));
  return [
    id,
    model,
    condition,
    status,
    formatProgress(log.session),
    ...tokens,
    formatCost(cost),
    remarks.filter(Boolean).join('; '),
  ];
}

function describeLargeStudy(study: Study, dir: string): string[] {
  const standingOf = study.standingOf.bind(study);
  const scripted = study.scripted ? ' · scripted' : '';
  return [
    `${study.name}: ${plural(study.sessions.length, 'session')} · ${describeStudyCost(study)}${scripted}`,
    ...tabulateCells(study, standingOf),
    ...listHaltReasons(study, standingOf),
    `To list its sessions, or only those whose row contains TEXT: ${commandLine(dir, 'ls', study.name, '--sessions')} [TEXT]`,
  ];
}

export async function ls(
  name: string | undefined,
  { dir, json, sessions }: CommonOptions & { sessions?: string | true },
): Promise<ExitCode> {
  const { studies, exit } = openStudies(dir, name);
  const wanted = typeof sessions === 'string' ? sessions.toLowerCase() : undefined;
  const isByCell = (study: Study): boolean => study.isLarge && !json && sessions === undefined;
  const listed = studies
    .filter((study) => !isByCell(study))
    .flatMap((study) => study.sessions.map((log) => ({ study, log })))
    .filter(
      ({ study, log }) => !wanted || buildRowCells(study, log).some((cell) => cell.toLowerCase().includes(wanted)),
    );

  if (json) printJson(listed.map(({ study, log }) => sessionRow(study, log)));
  else if (studies.length === 0) print(`There are no studies in ${dir}. Start with "untasked demo" or "untasked run".`);
  else if (wanted && listed.length === 0) print(`No session's row contains "${sessions}".`);
  else {
    const rows = [HEADINGS, ...listed.map(({ study, log }) => buildRowCells(study, log))];
    const tables = [
      ...(studies.every(isByCell) ? [] : [alignColumns(rows, ALIGNMENTS)]),
      ...studies.filter(isByCell).map((study) => describeLargeStudy(study, dir)),
    ];
    print(tables.map((lines) => lines.join('\n')).join('\n\n'));
  }
  return exit;
}

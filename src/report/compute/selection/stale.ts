// Warns of verdicts, labels and scores that were given before their transcript changed.
import { plural } from '../../../text/format.js';
import { listSome } from '../../../text/suggest.js';
import type { ReportSession } from './selection.js';

export function staleWarnings(subjects: readonly ReportSession[]): string[] {
  const about = (what: string, staleIn: (subject: ReportSession) => unknown[], remedy: string): string[] => {
    const count = subjects.flatMap(staleIn).length;
    const names = listSome(subjects.filter((subject) => staleIn(subject).length > 0).map(({ log }) => log.id));
    const cause = 'counted as missing, because the transcript was edited or cut afterwards';
    return count > 0 ? [`${plural(count, `stale ${what}`)} ${cause}: ${names}. ${remedy}`] : [];
  };
  return [
    ...about('verdict', ({ verdicts }) => verdicts.filter(({ missing }) => missing?.cause === 'stale'), 'Rate again.'),
    ...about('label', ({ staleLabels }) => staleLabels, 'Label again.'),
    ...about('score', ({ scores }) => [...scores.values()].filter(({ isStale }) => isStale), 'Score again.'),
  ];
}

// The data behind the list of sessions: each session's details, and the fields to filter and sort by.

import { useContext, useState } from 'react';
import { listFacets, reduceRepeats, YES } from '../../report/compute/measures/facets.js';
import { findConsensus } from '../../report/compute/ratings/panel.js';
import type { DigestText } from '../../session/digest.js';
import type { Header } from '../../session/events.js';
import { type Label, sortOutLabels } from '../../session/marks.js';
import { answersRubric, formatValue, type Rubric } from '../../session/rubric.js';
import { wholeVerdicts } from '../../session/scores.js';
import { finishedCycles, isInterjected, type Session } from '../../session/session.js';
import type { SessionStatus } from '../../session/status.js';
import type { Verdict } from '../../session/verdicts.js';
import { groupBy } from '../../stats/collections.js';
import type { SessionLog } from '../../store/session-log.js';
import { firstWords } from '../../text/markdown-blocks.js';
import { ActiveContext, useLab } from '../context.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { addDesignFields } from '../widgets/design-fields.js';
import { type ListFields, type ListOrder, selectItems } from '../widgets/list-query.js';
import { sessionDigest } from './digests.js';
import { useThrottledValue } from './use-throttled-value.js';

/** Details that require reading the session. A field is empty if it has no value. */
interface SessionDetails {
  label: string;
  hasStaleLabel: boolean;
  /** The evaluators' plurality. */
  class: string;
  /** Their mean. */
  rating: string;
  firstWords: string;
  digest?: DigestText;
}

export interface ListedSession extends SessionDetails {
  log: SessionLog;
  status: SessionStatus['status'];
}

/** `unread` counts the sessions whose label, class and rating have not been loaded yet. */
interface Selection {
  all: ListedSession[];
  list: ListedSession[];
  unread: number;
}

/** The rubrics whose answers are listed. */
export interface Rubrics {
  label?: Rubric;
  class?: Rubric;
  rating?: Rubric;
}

const UNREAD: SessionDetails = { label: '', hasStaleLabel: false, class: '', rating: '', firstWords: '' };

/** The chosen rubric, and beside it one of the other kind if the study has been rated with any. */
export function rubricsToList({ rating }: OpenedStudy, chosen: Rubric | undefined): Rubrics {
  const label = chosen ?? rating.latestRubric;
  const known = [...(label ? [label] : []), ...rating.ratings.rubrics.map(({ rubric }) => rubric)];
  const classes = label && label.kind !== 'scale' ? label : known.find(({ kind }) => kind === 'choice');
  return { label, class: classes, rating: known.find(({ kind }) => kind === 'scale') };
}

/**
 * Summarizes a session's verdicts: the evaluators' mean for a scale, the first answer for an open question, and
 * otherwise their plurality.
 */
function sessionRating(rubric: Rubric, verdicts: readonly Verdict[]): string {
  if (verdicts.length === 0) return '';
  if (verdicts.every(({ missing }) => missing?.cause === 'stale')) return 'stale';
  if (rubric.kind === 'text')
    return firstWords(String(verdicts.find(({ value }) => value !== null)?.value ?? 'missing'));
  const byEvaluator = [...groupBy(verdicts, ({ evaluator }) => evaluator).values()];
  const words = listFacets(rubric).flatMap((facet) => {
    const consensus = findConsensus(
      facet,
      byEvaluator.map((repeats) => reduceRepeats(facet, repeats)),
    );
    if (consensus === null) return 'missing';
    if (consensus === 'tie') return facet.option === null ? 'tie' : `${facet.option} (tie)`;
    if (facet.option !== null) return consensus === YES ? facet.option : [];
    return facet.classes?.[consensus] ?? consensus.toFixed(1);
  });
  return formatValue([...new Set(words)]);
}

function findFirstWords({ cycles }: Session): string {
  const spoken = cycles.find(({ steps }) => steps.some(({ text }) => text.trim() !== ''));
  return firstWords(spoken?.steps.find(({ text }) => text.trim() !== '')?.text ?? '');
}

/** Reading a large study takes seconds, so sessions are read one by one, and again only when something has changed. */
class SessionList {
  private readonly known = new Map<
    SessionLog,
    SessionDetails & { version: string; rubrics: string; labels: unknown }
  >();
  private labels = { all: [] as readonly Label[], bySession: new Map<string, Label[]>() };
  /** How many times a session has been read. */
  reads = 0;

  constructor(private readonly opened: OpenedStudy) {}

  *readChanged(rubrics: Rubrics): Generator<void, void> {
    const { study, rating, notes } = this.opened;
    const key = identifyRubrics(rubrics);
    for (const log of study.sessions) {
      const [last, { labels }] = [this.known.get(log), notes.pages];
      const version = `${log.session.revision} ${rating.ratings.revision}`;
      if (last?.version !== version || last.rubrics !== key || last.labels !== labels) {
        this.known.set(log, { ...this.getDetails(log, rubrics), version, rubrics: key, labels });
        this.reads++;
      }
      yield;
    }
  }

  *select(rubrics: string, filter: string, order: ListOrder): Generator<void, Selection> {
    const { study, agents } = this.opened;
    const all: ListedSession[] = [];
    let unread = 0;
    for (const log of study.sessions) {
      const last = this.known.get(log);
      const details = last?.rubrics === rubrics ? last : UNREAD;
      unread += Number(details === UNREAD);
      all.push({ log, status: agents.standingOf(log).status, ...details });
      yield;
    }
    // The study has them in the order of their names already, and sorting thousands of names would hold up keys.
    const isInOrder = study.isLarge && order.field === 'session';
    const list = yield* selectItems(all, buildFields(this.opened), filter, isInOrder ? undefined : order);
    return { all, unread, list: isInOrder && order.descending ? list.reverse() : list };
  }

  /** Labels and verdicts are those of the whole session, under this version of the rubric. */
  private getDetails(log: SessionLog, rubrics: Rubrics): SessionDetails {
    const { notes, rating } = this.opened;
    const all = notes.pages.labels;
    if (this.labels.all !== all) this.labels = { all, bySession: groupBy(all, ({ session }) => session) };
    const cycles = finishedCycles(log.session);
    const isAbout = (label: Label): boolean =>
      rubrics.label !== undefined && answersRubric(label, rubrics.label) && label.cycle === cycles;
    const { inForce, stale } = sortOutLabels(log, this.labels.bySession.get(log.name)?.filter(isAbout) ?? []);
    const verdicts = rating.ratings.of(log).all.filter(({ cycle, reversed }) => cycle === cycles && !reversed);
    const judged = (rubric: Rubric | undefined): string =>
      rubric ? sessionRating(rubric, wholeVerdicts(rubric, verdicts)) : '';
    return {
      label: [...new Set(inForce.map(({ value }) => formatValue(value)))].join(' / '),
      hasStaleLabel: stale.length > 0,
      class: judged(rubrics.class),
      rating: judged(rubrics.rating),
      firstWords: this.known.get(log)?.firstWords || findFirstWords(log.session),
      digest: sessionDigest(this.opened, log).paragraph,
    };
  }
}

/** Undefined while the view is hidden, and while a large study is first being filtered and sorted in this way. */
export function useSessionList(
  opened: OpenedStudy,
  rubrics: Rubrics,
  filter: string,
  order: ListOrder,
): Selection | undefined {
  const lab = useLab();
  const isActive = useContext(ActiveContext);
  const [sessions] = useState(() => new SessionList(opened));
  const { study, revision } = opened;
  const key = identifyRubrics(rubrics);
  useThrottledValue(
    study,
    isActive && {
      query: key,
      version: revision,
      compute: () => sessions.readChanged(rubrics),
      onProgress: () => lab.renderSoon(),
    },
  );
  return useThrottledValue(
    study,
    isActive && {
      query: JSON.stringify([key, filter, order]),
      version: revision + sessions.reads,
      compute: () => sessions.select(key, filter, order),
    },
  );
}

const identifyRubrics = (rubrics: Rubrics): string =>
  Object.values(rubrics)
    .map((rubric) => `${rubric?.name} ${rubric?.hash}`)
    .join();

export const getHeader = ({ log }: ListedSession): Header => log.session.header;

const FIELDS: ListFields<ListedSession> = {
  session: ({ log }) => log.name,
  model: (listed) => getHeader(listed).model.id,
  condition: (listed) => getHeader(listed).condition,
  status: ({ status, log: { session } }) =>
    `${status}${session.left ? ' left' : ''}${isInterjected(session) ? ' interjected' : ''}`,
  cycles: ({ log }) => finishedCycles(log.session),
  label: ({ label }) => label,
  class: (listed) => listed.class,
  rating: (listed) => listed.rating || listed.class,
};

export function buildFields({ study }: OpenedStudy): ListFields<ListedSession> {
  return addDesignFields(FIELDS, study.record, getHeader);
}

/**
 * Whether ratings, labels or digests may have influenced the choice: the selected rows show some, or the filter depends
 * on them.
 */
export function areChosenByVerdict(
  list: readonly ListedSession[],
  matches: (listed: ListedSession) => boolean,
  ticked: readonly SessionLog[],
): boolean {
  const isJudged = (listed: ListedSession): boolean =>
    listed.label + listed.class + listed.rating !== '' || !!listed.digest;
  return ticked.length > 0
    ? list.some((listed) => ticked.includes(listed.log) && isJudged(listed))
    : list.some(({ log, status, firstWords }) => !matches({ ...UNREAD, log, status, firstWords }));
}

// The parts of the list of studies that need the engine. This file is loaded after the first frame.
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { openStudy } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { describeStandings, describeStudyCost } from '../../study/describe.js';
import { createDemo } from '../../study/planning/demo.js';
import { getErrorMessage } from '../../text/input-error.js';
import { remembered } from '../../text/remembering.js';
import type { Lab } from '../lab.js';
import { workForASlice } from '../opened/throttled-value.js';
import { showStudy } from '../show-study.js';

export { setUpStudy } from './set-up.js';

export type StudySummary = Record<'date' | 'protocol' | 'sessions' | 'cost' | 'remark', string>;

export interface StudyRow {
  summary: StudySummary;
  isWaiting?: boolean;
  /** Set while its figures may change. */
  followed?: Study;
}

/** By folder. A study that is opened while its row is being read is read only once. */
const beingRead = new Map<string, Promise<Study>>();

async function readBetweenKeys(lab: Lab, name: string): Promise<Study> {
  const study = openStudy(lab.dir, name, { unread: true });
  const reading = study.readOneByOne();
  while (workForASlice(() => !reading.next().done) && !lab.isClosing) await setImmediate();
  return study;
}

async function loadStudy(lab: Lab, name: string): Promise<Study> {
  const opened = lab.studies.find(({ study }) => study.name === name);
  if (opened) return opened.study;
  const folder = join(lab.dir, name);
  return remembered(beingRead, folder, () => readBetweenKeys(lab, name).finally(() => beingRead.delete(folder)));
}

function summarizeStudy(study: Study): StudySummary {
  const damaged = study.damaged.length > 0 ? [`${study.damaged.length} damaged`] : [];
  return {
    date: study.record.createdAt.slice(0, 10),
    protocol: study.record.protocol,
    sessions: [...describeStandings(study.sessions.map((log) => study.standingOf(log))), ...damaged].join(', '),
    cost: describeStudyCost(study),
    remark: study.scripted ? 'scripted' : '',
  };
}

/** A study is kept in memory only while it is open here or some process runs it. */
export async function readRow(lab: Lab, name: string, earlier?: Study): Promise<StudyRow> {
  try {
    const study = earlier ?? (await loadStudy(lab, name));
    // An open study polls its own folder. Refreshing it here would make it miss the change.
    const isOpen = lab.studies.some((opened) => opened.study === study);
    if (earlier && !isOpen) study.refresh();
    const isWaiting = study.sessions.some((log) => log.unanswered);
    return { summary: summarizeStudy(study), isWaiting, followed: isOpen || study.held ? study : undefined };
  } catch (error) {
    return {
      summary: { date: '', protocol: '', sessions: 'cannot be read', cost: '', remark: getErrorMessage(error) },
    };
  }
}

export async function openNamed(lab: Lab, name: string): Promise<void> {
  showStudy(lab, { study: await lab.keyboard.waitFor(loadStudy(lab, name)) });
}

export async function openDemo(lab: Lab): Promise<void> {
  showStudy(lab, { study: await lab.keyboard.waitFor(createDemo(lab.dir, 'live')), tour: true });
}

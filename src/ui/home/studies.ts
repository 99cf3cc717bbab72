// What the list of studies needs the engine for. It is loaded after the first frame.
import { openStudy } from '../../store/studies.js';
import type { Study } from '../../store/study.js';
import { createDemo } from '../../study/demo.js';
import { describeStandings, describeStudyCost } from '../../study/describe.js';
import { messageOf } from '../../text/input-error.js';
import type { Lab } from '../lab.js';
import { showStudy } from '../show-study.js';

export { setUpStudy } from './set-up.js';

export type StudySummary = Record<'date' | 'protocol' | 'sessions' | 'cost' | 'remark', string>;

export interface StudyRow {
  summary: StudySummary;
  /** Set while its figures may change. */
  followed?: Study;
}

const studyOf = (lab: Lab, name: string): Study =>
  lab.studies.find(({ study }) => study.name === name)?.study ?? openStudy(lab.dir, name);

function summaryOf(study: Study): StudySummary {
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
export function readRow(lab: Lab, name: string, earlier?: Study): StudyRow {
  try {
    const study = earlier ?? studyOf(lab, name);
    // An opened study follows its own folder, and must be the one to see it change.
    const isOpen = lab.studies.some((opened) => opened.study === study);
    if (earlier && !isOpen) study.refresh();
    return { summary: summaryOf(study), followed: isOpen || study.held ? study : undefined };
  } catch (error) {
    return { summary: { date: '', protocol: '', sessions: 'cannot be read', cost: '', remark: messageOf(error) } };
  }
}

export function openNamed(lab: Lab, name: string): void {
  showStudy(lab, { study: studyOf(lab, name) });
}

export async function openDemo(lab: Lab): Promise<void> {
  showStudy(lab, { study: await lab.keyboard.waitFor(createDemo(lab.dir, 'live')), tour: true });
}

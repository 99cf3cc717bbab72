// The hook that keeps the report in Results mode up to date.
import { join } from 'node:path';
import { useContext, useEffect, useState } from 'react';
import { ActiveContext, useLab } from '../context.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import type { LaidOutReport } from './messages.js';
import { ReportProcess } from './report-process.js';

/** While agents or evaluators work, the report is built again after this many times the work that it last took. */
const REST_FACTOR = 5;
const SHORTEST_REST_MS = 1000;
/** Long enough to read a transcript and come back. */
const KEPT_OUT_OF_SIGHT_MS = 120_000;

interface LatestReport {
  laidOut?: LaidOutReport;
  problem?: string;
  writePage(): Promise<void>;
}

/** The report, kept up to date while it is in sight. */
export function useReport({ study, backgroundTasks }: OpenedStudy, withForks: boolean, width: number): LatestReport {
  const lab = useLab();
  const isActive = useContext(ActiveContext);
  const [computer] = useState(() => new ReportProcess(study.folder));
  const [laidOut, setLaidOut] = useState<LaidOutReport>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => () => computer.end(), [computer]);
  useEffect(() => {
    let isWanted = true;
    const update = async (): Promise<void> => {
      const started = performance.now();
      const answer = await computer.ask({ withForks, width });
      // It is sent only once, so it is kept even if the reader has moved on.
      if (answer.laidOut) setLaidOut(answer.laidOut);
      setProblem(answer.problem);
      // A process that has crashed reports no time.
      const workMs = answer.workMs ?? performance.now() - started;
      if (isWanted) timer = setTimeout(update, Math.max(SHORTEST_REST_MS, workMs * REST_FACTOR));
    };
    let timer = isActive ? setTimeout(update) : setTimeout(() => computer.rest(), KEPT_OUT_OF_SIGHT_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [computer, withForks, width, isActive]);

  const writePage = async (): Promise<void> => {
    lab.tell('Writing the HTML report…');
    const asked = computer.ask({ withForks, width, path: join(study.folder, 'report.html') });
    backgroundTasks.track({
      done: asked,
      requestsInFlight: () => 0,
      interrupt: ({ now }) => now && computer.end(),
    });
    const { written, problem } = await asked;
    if (problem) lab.complain(problem);
    else if (written) lab.tell(written);
  };
  return { laidOut, problem, writePage };
}

// Remarks are the text that an agent writes alongside its tool calls, as opposed to its closing answers and its calls'
// arguments.
import type { Cycle, Session, Step } from './session.js';
import type { Verdict } from './verdicts.js';

const isRemark = ({ text, calls }: Step): boolean => calls.length > 0 && text.trim() !== '';

export function hasRemarks({ steps }: Cycle): boolean {
  return steps.some(isRemark);
}

/** Whether the transcript that a verdict was given on had any. */
export function readRemarks({ from, cycle, withoutRemarks }: Verdict, { cycles }: Session): boolean {
  return !withoutRemarks && cycles.slice(from - 1, cycle).some(hasRemarks);
}

/** A spread would read, and then hold, the other texts of a step that has left them on disk. */
const silence = (step: Step): Step =>
  Object.create(Object.prototype, {
    ...Object.getOwnPropertyDescriptors(step),
    text: { value: '', enumerable: true },
  });

const views = new WeakMap<Session, Session>();

/** A view of the session as it stands now, for reading only. */
export function withoutRemarks(session: Session): Session {
  const known = views.get(session);
  if (known?.revision === session.revision) return known;
  const cycles = session.cycles.map((cycle) =>
    hasRemarks(cycle) ? { ...cycle, steps: cycle.steps.map((step) => (isRemark(step) ? silence(step) : step)) } : cycle,
  );
  const view = { ...session, cycles };
  views.set(session, view);
  return view;
}

import { useEffect, useRef } from 'react';
import type { Lab } from '../lab.js';

/** Work on a whole study stops this often, to let keys through. */
const SLICE_MS = 15;
const REDRAW_MS = 200;

/** `step` does a little, and says whether there is more. */
export function workForASlice(step: () => boolean): boolean {
  const deadline = performance.now() + SLICE_MS;
  while (step()) if (performance.now() >= deadline) return true;
  return false;
}

/** Does the first slice before this render, which is all of it in a small study, and the rest between keys. */
export function useSlices(lab: Lab, step: () => boolean): { isWorking: boolean } {
  const wasWorking = useRef(false);
  const isWorking = wasWorking.current ? step() : workForASlice(step);
  wasWorking.current = isWorking;
  useEffect(() => {
    if (!isWorking) return undefined;
    const redrawAt = performance.now() + REDRAW_MS;
    const goOn = (): void => {
      if (workForASlice(step) && performance.now() < redrawAt) next = setImmediate(goOn);
      else lab.render();
    };
    let next = setImmediate(goOn);
    return () => clearImmediate(next);
  });
  return { isWorking };
}

// The React contexts through which components reach the lab.
import { createContext, useContext, useSyncExternalStore } from 'react';
import type { Lab } from './lab.js';

export const LabContext = createContext<Lab | undefined>(undefined);
/** False inside a view that keeps its state while another is on screen. */
export const ActiveContext = createContext(true);

/** Returns the lab, and renders the component again whenever the lab changes. */
export function useLab(): Lab {
  const lab = useContext(LabContext);
  if (!lab) throw new Error('This component needs a lab.');
  useSyncExternalStore(lab.subscribe, lab.snapshot);
  return lab;
}

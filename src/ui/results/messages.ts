// The messages between the lab and the process that computes its report.

import type { PagePart } from '../../report/render/terminal/page.js';
import type { TerminalSection } from '../../report/render/terminal/sections.js';

export interface ReportRequest {
  withForks: boolean;
  width: number;
  /** Where to write the report as a page. */
  path?: string;
}

/** A report as painted rows, so that the lab has nothing left to work out. */
export interface LaidOutReport {
  withForks: boolean;
  width: number;
  /** Its rows leave room for the cursor. */
  page: PagePart[];
  sections: TerminalSection[];
}

export interface ReportAnswer {
  /** The processor time that it took. Starting the process and waiting for a busy machine do not count. */
  workMs?: number;
  /** Absent where nothing has changed since it was last sent. */
  laidOut?: LaidOutReport;
  /** What to tell the user about the page that was written. */
  written?: string;
  problem?: string;
}

export const CURSOR_CELLS = 2;

// Opens a study that is only to be analysed or exported.
import { openStudy } from '../store/studies.js';
import { Study } from '../store/study.js';

/** Its long texts stay on disk, so memory follows the number of steps and verdicts rather than their length. */
export function openForAnalysis(dir: string, name: string): Study {
  return new Study(openStudy(dir, name, { unread: true }).folder, undefined, true);
}

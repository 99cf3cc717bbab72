// Opens studies for a command, and tells the user about damaged sessions.
import { openStudy } from '../store/studies.js';
import type { Study } from '../store/study.js';
import { studyNamesIn } from '../store/study-names.js';
import { getErrorMessage } from '../text/input-error.js';
import { EXIT, type ExitCode, tell } from './output.js';

/** Prints each damaged session, and returns the exit code to use. */
export function tellDamage(study: Study): ExitCode {
  for (const { id, problem } of study.damaged) tell(`untasked: ${id} cannot be read, and is left as it is. ${problem}`);
  return study.damaged.length > 0 ? EXIT.stoppedShort : EXIT.done;
}

/** Opens the named study, or all of them. A damaged study does not stop the others from opening. */
export function openStudies(dir: string, name: string | undefined): { studies: Study[]; exit: ExitCode } {
  let exit: ExitCode = EXIT.done;
  const openAny = (each: string): Study[] => {
    try {
      return [openStudy(dir, each)];
    } catch (error) {
      tell(`untasked: ${getErrorMessage(error)}`);
      exit = EXIT.stoppedShort;
      return [];
    }
  };
  const studies = name === undefined ? studyNamesIn(dir).flatMap(openAny) : [openStudy(dir, name)];
  for (const study of studies) exit = tellDamage(study) || exit;
  return { studies, exit };
}

// Asks which sessions to compare side by side.
import type { SessionLog } from '../../store/session-log.js';
import type { Lab } from '../lab.js';
import { pickSeveral } from '../widgets/picker.js';
import { MOST_COLUMNS } from './views.js';

export async function chooseSessions(
  lab: Lab,
  among: readonly SessionLog[],
  initial: readonly SessionLog[],
): Promise<SessionLog[] | undefined> {
  const choices = among.map((log) => ({ value: log, label: log.name, detail: log.session.header.model.id }));
  const start = among.findIndex((log) => !initial.includes(log));
  // From one session, Enter on another is enough to compare the two.
  const wanted = initial.length === 1 ? 2 : 0;
  for (let ticked: readonly SessionLog[] = initial; ; ) {
    const chosen = await pickSeveral(lab, { title: 'Select the sessions to compare', choices, ticked, start, wanted });
    if (!chosen || (chosen.length > 0 && chosen.length <= MOST_COLUMNS)) return chosen;
    lab.complain(`Select 1 to ${MOST_COLUMNS} sessions.`);
    ticked = chosen;
  }
}

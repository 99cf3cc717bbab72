// Paints one cycle of a group's thread in the reader.
import { countThreadCycles, describeGroup, listThreadCycle, memberName } from '../../session/thread.js';
import { findMembers } from '../../store/groups.js';
import type { SessionLog } from '../../store/session-log.js';
import type { Row } from '../../text/wrap.js';
import { groupStateRows, labelGroupBorder } from '../live/group-view.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { type BorderLabels, box, innerWidth } from '../paint/frame.js';
import { type Painted, scrolled } from '../paint/painted.js';
import { proseRows } from '../paint/prose.js';
import { Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import { pinSpeaker, threadEntryRows } from '../paint/thread.js';

export class ThreadColumn {
  readonly scroller = new Scroller();
  private last: { log: SessionLog; cycle: number } | undefined;

  constructor(private readonly opened: OpenedStudy) {}

  /** A new cycle is shown from its start, and a newly chosen member from its first words. */
  paint(log: SessionLog, cycle: number, width: number, height: number, focused: boolean): Painted {
    const { opened, scroller, last } = this;
    const members = findMembers(opened.study, log);
    const sessions = members.map(({ session }) => session);
    const [entries, name, inner] = [listThreadCycle(sessions, cycle), memberName(log.session), innerWidth(width)];
    const first = entries.findIndex(({ from }) => from === name);
    if (last?.cycle !== cycle || !members.includes(last.log)) scroller.to(0);
    else if (last.log !== log && first >= 0) scroller.to(first);
    this.last = { log, cycle };

    const closingRows = (): Row[] => {
      const present = cycle >= countThreadCycles(sessions) ? groupStateRows(opened, members, inner) : [];
      const isEmpty = entries.length + present.length === 0;
      return isEmpty ? proseRows('Nothing was said in the group.', inner, { paint: theme.faint }) : present;
    };
    const rowsOf = (block: number): Row[] => {
      const entry = entries[block];
      return entry ? threadEntryRows(entry, name, inner) : closingRows();
    };
    const window = scroller.window({ count: entries.length + 1, renderRows: rowsOf }, height - 2);
    const rows = pinSpeaker(window, entries.slice(scroller.first.block), scroller.first.row, name, inner);
    const bottom: BorderLabels = {
      left: [`cycle ${cycle}`, [` · ${describeGroup(sessions)}`, theme.faint]],
      right: [[scroller.hint.replace(' more', ''), theme.accent]],
    };
    return scrolled(
      box({ top: labelGroupBorder(opened, members, width), bottom, focused }, { rows }, width, height),
      scroller,
    );
  }
}

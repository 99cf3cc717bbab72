// The list of agents that Live shows, with its sort order, filter, selection and cursor.

import { findContextWindow } from '../../models/context-window.js';
import { modelAt } from '../../session/script.js';
import { finishedCycles, lastStep, sessionCost } from '../../session/session.js';
import type { SessionLog } from '../../store/session-log.js';
import { listCells, type StudyCell } from '../../study/cell-progress.js';
import type { Lab } from '../lab.js';
import type { OpenedStudy } from '../opened/opened-study.js';
import { ThrottledValue } from '../opened/throttled-value.js';
import { addDesignFields } from '../widgets/design-fields.js';
import { type ListFields, type ListOrder, selectItems } from '../widgets/list-query.js';
import { type AgentState, readState } from './agent-state.js';
import type { CellCensus } from './census.js';
import { contextUsed, type Flag, findFlags } from './flags.js';
import { UnseenSteps } from './unseen-steps.js';

const haveSameItems = <Item>(a: readonly Item[], b: readonly Item[]): boolean =>
  a === b || (a.length === b.length && a.every((item, index) => item === b[index]));

export class Roster {
  order: ListOrder = { field: 'agent', descending: false };
  filter = '';
  /** As of the last `refresh`. It stays the same array until its agents or their order change. */
  shown: SessionLog[] = [];
  /** Whether `shown` is empty only because a large study is still being filtered or sorted. */
  isSelecting = false;
  /** A large study opens on its cells, and then shows the agents of one, or of all. */
  showsCells: boolean;
  cell: Pick<StudyCell, 'model' | 'condition'> | undefined;
  cellCursor = 0;
  private readonly selection: ThrottledValue<SessionLog[]>;
  private shownFilter = '';
  readonly ticked = new Set<SessionLog>();
  readonly unseen: UnseenSteps;
  /** By model; undefined while it is looked up, and where it is not known. */
  private readonly windows = new Map<string, number | undefined>();

  constructor(
    private readonly lab: Lab,
    readonly opened: OpenedStudy,
  ) {
    this.showsCells = opened.study.isLarge;
    this.selection = new ThrottledValue(opened.study, () => lab.render());
    this.unseen = new UnseenSteps(opened.study.sessions);
  }

  get chosen(): SessionLog | undefined {
    return this.shown[this.cursor];
  }

  get cursor(): number {
    return Math.max(0, this.shown.indexOf(this.opened.chosen as SessionLog));
  }

  /** An agent that the filter hides is never acted on. */
  get tickedInView(): SessionLog[] {
    return this.ticked.size === 0 ? [] : this.shown.filter((log) => this.ticked.has(log));
  }

  /** The selected agents, or else the one at the cursor. */
  get targets(): SessionLog[] {
    const { tickedInView, cursor } = this;
    return tickedInView.length > 0 ? tickedInView : this.shown.slice(cursor, cursor + 1);
  }

  get fields(): ListFields<SessionLog> {
    const own: ListFields<SessionLog> = {
      agent: ({ name }) => name,
      status: (log) => this.getState(log).group,
      flag: (log) =>
        this.findFlags(log)
          .map(({ name }) => name)
          .join(' '),
      cycles: ({ session }) => finishedCycles(session),
      context: ({ session }) => contextUsed(session) ?? '',
      cost: ({ session }) => sessionCost(session) ?? '',
      model: ({ session }) => session.header.model.id,
      condition: ({ session }) => session.header.condition,
    };
    return addDesignFields(own, this.opened.study.record, ({ session }) => session.header);
  }

  refresh(): void {
    const { fields, order, filter, cell, opened } = this;
    const query = JSON.stringify([filter, order, cell]);
    const isOwn = ({ model, condition }: StudyCell): boolean => model === cell?.model && condition === cell.condition;
    const logs = listCells(opened.study).find(isOwn)?.logs ?? opened.study.sessions;
    function* compute(): Generator<void, SessionLog[]> {
      // The study has them in the order of their names.
      const kept = yield* selectItems(logs, fields, filter, order.field === 'agent' ? undefined : order);
      return order.field === 'agent' && order.descending ? kept.reverse() : kept;
    }
    const isFixed = filter === '' && order.field === 'agent';
    const shown = this.selection.read({ query, version: isFixed ? logs : opened.revision, compute });
    const cursor = filter === this.shownFilter ? this.cursor : 0;
    this.shownFilter = filter;
    this.isSelecting = !shown;
    if (!haveSameItems(this.shown, shown ?? [])) this.shown = shown ?? [];
    // When the chosen agent leaves the filter, the cursor keeps its place.
    if (!this.shown.includes(opened.chosen as SessionLog)) this.choose(Math.min(cursor, this.shown.length - 1));
  }

  openCell({ model, condition, busy: [first] }: CellCensus): void {
    this.cell = { model, condition };
    this.showsCells = false;
    this.opened.chosen = first ?? this.opened.chosen;
  }

  closeCell(): void {
    this.cell = undefined;
    this.showsCells = true;
  }

  choose(index: number): void {
    this.opened.chosen = this.shown[index] ?? this.opened.chosen;
  }

  /** The next agent that needs attention, even if the filter hides it. */
  findNextNeedingAttention(): SessionLog | undefined {
    const { shown, cursor, opened, showsCells } = this;
    const needingAttention = [...(opened.census?.needingAttention ?? [])];
    if (showsCells || needingAttention.length === 0) return needingAttention[0];
    const needsAttention = (log: SessionLog): boolean => this.getState(log).needsAttention;
    const inView = new Set(shown);
    return (
      [...shown.slice(cursor + 1), ...shown.slice(0, cursor)].find(needsAttention) ??
      needingAttention.find((log) => !inView.has(log)) ??
      shown.slice(cursor, cursor + 1).find(needsAttention)
    );
  }

  goTo(log: SessionLog): void {
    if (this.showsCells || !this.shown.includes(log)) {
      this.filter = '';
      this.cell = undefined;
    }
    this.showsCells = false;
    this.opened.chosen = log;
  }

  getState(log: SessionLog): AgentState {
    return readState(this.opened.agents, log);
  }

  toggleTicks(logs: readonly SessionLog[]): void {
    const areTicked = logs.every((log) => this.ticked.has(log));
    for (const log of logs) areTicked ? this.ticked.delete(log) : this.ticked.add(log);
  }

  findFlags(log: SessionLog): Flag[] {
    return findFlags(log.session, this.getWindow(log));
  }

  getWindow({ session }: SessionLog): number | undefined {
    const { id } = modelAt(session.header, session.cycles.length);
    if (!this.windows.has(id)) {
      this.windows.set(id, undefined);
      // An imported session's provider may be unknown here.
      void findContextWindow(id, this.lab.env)
        .catch(() => null)
        .then((tokens) => {
          this.windows.set(id, tokens ?? undefined);
          this.lab.renderSoon();
        });
    }
    return this.windows.get(id) ?? lastStep(session)?.contextLength;
  }

  /** Describes the current cell, selection, filter and sort order, for a border. */
  describe(): string {
    const { filter, order, shown, opened, tickedInView } = this;
    const isSorted = order.field !== 'agent' || order.descending;
    return [
      this.cell && `${this.cell.model} · ${this.cell.condition}`,
      tickedInView.length > 0 && `${tickedInView.length} selected`,
      filter && `${filter}: ${shown.length} of ${opened.study.sessions.length}`,
      isSorted && `${order.descending ? '↓' : '↑'} ${order.field}`,
    ]
      .filter(Boolean)
      .join(' · ');
  }
}

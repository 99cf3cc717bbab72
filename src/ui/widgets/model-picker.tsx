import { type ReactNode, useEffect, useState } from 'react';
import type { ListedModel } from '../../models/list-models.js';
import { checkModel } from '../../models/providers.js';
import { isScripted } from '../../session/model-spec.js';
import { formatCost } from '../../text/format.js';
import { padEnd, widthOf } from '../../text/width.js';
import type { Span } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import { frame, innerWidth } from '../paint/frame.js';
import { listRows } from '../paint/table.js';
import { theme } from '../paint/theme.js';
import { Rows } from './canvas.js';
import { type Draft, draftOf } from './editing.js';
import { useTextField } from './text-field.js';
import { clickInList } from './use-scrolling.js';

type Entry = Pick<ListedModel, 'id' | 'price'>;

function priceLabel({ id, price }: Entry): string {
  if (isScripted(id)) return 'scripted';
  if (!price) return 'price unknown';
  return price.input + price.output === 0
    ? 'free'
    : `${formatCost(price.input)} in, ${formatCost(price.output)} out per 1M`;
}

/** Undefined while the providers are being asked. */
function useOffered(lab: Lab): readonly Entry[] | undefined {
  const [offered, setOffered] = useState<Entry[]>();
  useEffect(() => {
    const list = async (): Promise<void> => {
      const { models, problems } = await (await import('../../models/list-models.js')).offeredModels(lab.env);
      setOffered(models);
      if (problems.length > 0) lab.complain(problems.join(' '));
    };
    list().catch((error) => lab.complain(error));
  }, [lab]);
  return offered;
}

function ModelPicker({
  title,
  initial,
  onDone,
}: {
  title: string;
  initial: readonly string[];
  onDone(ids?: string[]): void;
}): ReactNode {
  const lab = useLab();
  const { columns, rows } = lab.screen.output;
  const offered = useOffered(lab);
  const [draft, setDraft] = useState(draftOf(''));
  const [ticked, setTicked] = useState(initial);
  const [wanted, setCursor] = useState(0);

  const typed = draft.text.trim();
  const entryOf = (id: string): Entry => offered?.find((entry) => entry.id === id) ?? { id, price: null };
  const known = [...new Set([...initial, ...(offered ?? []).map(({ id }) => id), ...ticked])];
  const matching = known.filter((id) =>
    typed
      .toLowerCase()
      .split(/\s+/)
      .every((word) => id.toLowerCase().includes(word)),
  );
  const shown = [
    ...new Set([...matching.filter((id) => id === typed), ...matching, ...(/^\S+\/\S+$/.test(typed) ? [typed] : [])]),
  ];
  const cursor = Math.max(0, Math.min(wanted, shown.length - 1));
  const current = shown[cursor];

  const toggle = (id: string): void => {
    if (!ticked.includes(id)) checkModel({ id }, lab.env);
    setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  };
  const choose = (): void => {
    const chosen = ticked.length > 0 ? [...ticked] : shown.slice(cursor, cursor + 1);
    for (const id of chosen) checkModel({ id }, lab.env);
    if (chosen.length > 0) onDone(chosen);
  };
  useKeys('models', {
    toggle: current !== undefined && (() => toggle(current)),
    choose,
    cancel: () => onDone(),
    down: () => setCursor(cursor + 1),
    up: () => setCursor(cursor - 1),
  });
  const narrow = (changed: Draft): void => {
    if (changed.text !== draft.text) setCursor(0);
    setDraft(changed);
  };
  const field = useTextField({ draft, onChange: narrow, label: [['search › ', theme.accent]], multiline: false });

  const width = innerWidth(columns);
  const height = Math.max(3, Math.floor(rows / 2) - 2);
  const idWidth = Math.min(
    Math.floor(width / 2),
    shown.reduce((most, id) => Math.max(most, widthOf(id)), 0),
  );
  const spansOf = (id: string): Span[] => [
    ticked.includes(id) ? '[x] ' : '[ ] ',
    padEnd(id, idWidth),
    [`  ${priceLabel(entryOf(id))}`, theme.accent],
  ];
  const state = offered ? `${ticked.length} ticked · ${shown.length} listed` : 'asking the providers…';
  const sections = [
    { rows: listRows(shown, cursor, spansOf, width, height), height },
    { divider: {}, rows: field, height: field.length },
  ];
  return (
    <Rows
      rows={frame(
        { top: { left: [[title, theme.strong]], right: [[state, theme.faint]] }, focused: true },
        sections,
        columns,
      )}
      onClick={({ row }) => clickInList(row, { cursor, count: shown.length, top: 1, height }, setCursor) && 'tab'}
    />
  );
}

/** Any of the configured providers' models, or one that is typed in full. */
export function pickModels(lab: Lab, title: string, initial: readonly string[]): Promise<string[] | undefined> {
  return lab.openDialog<string[]>((close) => <ModelPicker title={title} initial={initial} onDone={close} />);
}

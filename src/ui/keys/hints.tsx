// The hint line at the bottom of the screen, which shows the most useful keys of the current view.

import { type ReactNode, useSyncExternalStore } from 'react';
import { measureWidth } from '../../text/width.js';
import type { Span } from '../../text/wrap.js';
import { useLab } from '../context.js';
import { theme } from '../paint/theme.js';
import { Line } from '../widgets/text.js';
import type { Command } from './keyboard.js';
import { keyLabel, listKeys } from './scope.js';

const SEPARATOR = ' · ';
const MOST_OF_A_VIEW = 8;
/** Keys that come in pairs are hinted as one. */
const PAIRS: Record<string, string> = { right: '←→', ']': '[ ]', pagedown: 'pgup pgdn' };

/** A tab separates the key from its description. */
function formatHint({ binding }: Command): string {
  const [key = ''] = listKeys(binding);
  return `${PAIRS[key] ?? keyLabel(key)}\t${binding[2]}`;
}

/** The hints for replying, the palette and help are always shown. The others are dropped when space runs out. */
function hintLine(commands: readonly Command[], width: number): string {
  const working = commands.filter(({ binding, handler }) => binding[2] && typeof handler === 'function');
  const ofLab = (...names: string[]): string[] =>
    working.filter(({ scope, name }) => scope === 'lab' && names.includes(name)).map(formatHint);
  const fits = (hints: readonly string[]): boolean => measureWidth(hints.join(SEPARATOR).replaceAll('\t', ' ')) < width;
  const last = ofLab('commands', 'help');
  const shown = ofLab('reply');
  for (const hint of working
    .filter(({ scope }) => scope !== 'lab')
    .filter(
      ({ binding }, index, all) =>
        all.findIndex((each) => listKeys(each.binding)[0] === listKeys(binding)[0]) === index,
    )
    .slice(0, MOST_OF_A_VIEW)
    .map(formatHint)) {
    if (!fits([...shown, hint, ...last])) break;
    shown.push(hint);
  }
  const withQuit = [...shown, ...last, ...ofLab('quit')];
  return (fits(withQuit) ? withQuit : [...shown, ...last]).join(SEPARATOR);
}

export function Hints(): ReactNode {
  const { keyboard, screen } = useLab();
  const { columns } = screen.output;
  const line = useSyncExternalStore(keyboard.subscribe, () => hintLine(keyboard.commands, columns));
  const paintHint = (hint: string, index: number): Span[] => {
    const [key = '', words = ''] = hint.split('\t');
    return [[index > 0 ? SEPARATOR : ' ', theme.faint], [key, theme.heading], ` ${words}`];
  };
  return <Line spans={line.split(SEPARATOR).flatMap(paintHint)} flexShrink={0} />;
}

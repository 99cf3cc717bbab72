// The help screen. One page lists the current view's keys, and the other covers typing, symbols and the mouse. Each
// fits in 80×24.
import { Box, Text } from 'ink';
import { type ReactNode, useState } from 'react';
import { useLab } from './context.js';
import { type Command, listCommands } from './keys/keyboard.js';
import { keyLabel, listKeys, shortHelp } from './keys/scope.js';
import { KEYS } from './keys/table.js';
import { useKeys } from './keys/use-keys.js';
import { COLOURS, theme } from './paint/theme.js';
import { Filler } from './widgets/canvas.js';
import { Panel } from './widgets/panel.js';
import { ScrollBox, useScroll } from './widgets/scroll-box.js';

/** An entry without keys is a heading. */
interface HelpEntry {
  keys?: string;
  text: string;
}

const KEYS_WIDTH = 10;
const ENTRY_WIDTH = 38;
/** At this terminal width or more, an entry shows its full help text. */
const WIDE = 180;
/** Pairs of opposite keys, which share one entry. */
const OPPOSITES: Record<string, string> = {
  right: 'left',
  down: 'up',
  pagedown: 'pageup',
  end: 'home',
  tab: 'shift+tab',
  ']': '[',
  '.': ',',
  '>': '<',
  J: 'K',
  L: 'H',
  n: 'N',
};
const SYMBOLS = [
  ['Agents', '● running  ◆ waiting  ○ queued  ‖ paused  ✗ failed  ✓ done  ⏏ left'],
  ['', '◌ silent  ↻ retrying  ⊘ blocked  ◦ held: waiting for its group'],
  ['Rows', '* selected  ✎ your message is pending  ⚑ warning  +3 new steps'],
  ['Steps', '┊ reasoning  ▸ tool call  ↳ its result  ◆ message  ◀ reply'],
  ['Memory', '+ added  ~ changed  - deleted'],
  ['Cycles', '+ note  ◆ message  ✗ refused or cut off  ≡ summary  ⑂ fork  ★ mark'],
  [
    'Mouse',
    'Scroll with the wheel. Click to highlight, and again to open. To select text, drag with Shift held (Option in iTerm2).',
  ],
];
const TYPING: HelpEntry[] = [
  { text: 'Typing' },
  { keys: '\\ enter', text: 'new line' },
  { keys: 'ctrl+g', text: 'edit in $VISUAL or $EDITOR' },
  { keys: 'ctrl+a e', text: 'start or end of the line' },
  { keys: 'alt+b f', text: 'previous or next word' },
  { keys: 'ctrl+w u', text: 'cut a word or the line' },
  { keys: 'ctrl+y', text: 'paste what was cut' },
];

/** Joins "next cycle" and "previous cycle" into "next/previous cycle". Undefined unless they differ in one word. */
function joinOpposites(text: string, opposite: string): string | undefined {
  const [words, others] = [text.split(' '), opposite.split(' ')];
  const [differing, ...more] = words.flatMap((word, index) => (word === others[index] ? [] : index));
  if (differing === undefined || more.length > 0 || words.length !== others.length) return undefined;
  return words.with(differing, `${words[differing]}/${others[differing]}`).join(' ');
}

/** A key with several commands is listed once, with the one that works now. */
function listEntries(commands: readonly Command[], isWide: boolean): HelpEntry[] {
  const getFirstKey = ({ binding }: Command): string => listKeys(binding)[0] ?? '';
  const keys = new Set(commands.map(getFirstKey).filter(Boolean));
  for (const key of keys) if (Object.hasOwn(OPPOSITES, key)) keys.delete(OPPOSITES[key] ?? '');
  return [...keys].flatMap((key) => {
    const own = commands.filter((command) => getFirstKey(command) === key);
    const { binding } = own.find(({ handler }) => typeof handler === 'function') ?? own[0] ?? {};
    if (!binding) return [];
    const text = isWide ? binding[1] : shortHelp(binding);
    const opposites = commands.filter((command) => getFirstKey(command) === OPPOSITES[key] && key !== 'tab');
    const both = opposites.map((command) => joinOpposites(text, command.binding[1])).find(Boolean);
    return { keys: [key, ...opposites.slice(0, 1).map(getFirstKey)].map(keyLabel).join(' '), text: both ?? text };
  });
}

function listViewKeys(commands: readonly Command[], isWide: boolean): HelpEntry[] {
  const ofView = commands.filter(({ scope }) => KEYS[scope].level === 'view' && scope !== 'waitingAgent');
  const modes = ['live', 'read', 'rate', 'results'];
  const ofLab = commands.filter(({ scope, name }) => scope === 'lab' && !modes.includes(name) && name !== 'help');
  return [
    { text: KEYS[ofView[0]?.scope ?? 'lab'].title },
    ...listEntries(ofView, isWide),
    { text: KEYS.lab.title },
    { keys: '1 2 3 4', text: 'Live, Read, Rate, Results' },
    ...listEntries(ofLab, isWide),
  ];
}

function listOtherKeys(isWide: boolean): HelpEntry[] {
  const section = (scope: 'reply' | 'always'): HelpEntry[] => [
    { text: KEYS[scope].title },
    ...listEntries(listCommands(scope), isWide),
  ];
  return [...section('reply'), ...section('always'), ...TYPING];
}

function Entries({ entries, columns }: { entries: readonly HelpEntry[]; columns: number }): ReactNode {
  return (
    <Box flexDirection="column" flexWrap="wrap" flexShrink={0} height={Math.ceil(entries.length / columns)}>
      {entries.map(({ keys, text }) => (
        <Box key={`${keys} ${text}`} width={`${100 / columns}%`} height={1}>
          {keys && (
            <Box width={KEYS_WIDTH} flexShrink={0}>
              <Text bold>{keys}</Text>
            </Box>
          )}
          <Text wrap="truncate" bold={!keys} color={keys ? undefined : COLOURS.accent}>
            {text}
          </Text>
        </Box>
      ))}
    </Box>
  );
}

interface HelpProps {
  /** The commands of the view in which help was opened. */
  commands: readonly Command[];
  height: number;
  onClose(): void;
}

export function Help({ commands, height, onClose }: HelpProps): ReactNode {
  const { columns } = useLab().screen.output;
  const [isOnKeys, setIsOnKeys] = useState(true);
  const scroll = useScroll(height - 2);
  useKeys('help', { close: onClose, turn: () => setIsOnKeys(!isOnKeys) });
  useKeys('choosing', scroll.moves);

  const entries = isOnKeys ? listViewKeys(commands, columns >= WIDE) : listOtherKeys(columns >= WIDE);
  const footer = scroll.below > 0 ? '↓ more' : isOnKeys ? 'tab: typing, symbols and the mouse' : '';
  return (
    <Panel title="Help" footer={[[footer, theme.faint]]} look="plain">
      <ScrollBox scroll={scroll}>
        <Entries entries={entries} columns={columns - 4 >= 2 * ENTRY_WIDTH ? 2 : 1} />
        {!isOnKeys && (
          <Box flexDirection="column" marginTop={1}>
            {SYMBOLS.map(([name, meanings]) => (
              <Box key={name}>
                <Box width={8} flexShrink={0}>
                  <Text bold color={COLOURS.accent}>
                    {name}
                  </Text>
                </Box>
                <Text>{meanings}</Text>
              </Box>
            ))}
          </Box>
        )}
      </ScrollBox>
      <Filler />
    </Panel>
  );
}

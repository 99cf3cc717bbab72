// The Ink components by themselves, under ink-testing-library, whose terminal is 100 columns wide.
import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { Box, Text } from 'ink';
import { render } from 'ink-testing-library';
import { expect, onTestFinished, test } from 'vitest';
import { measureWidth } from '../../src/text/width.js';
import { clip } from '../../src/text/wrap.js';
import { LabContext } from '../../src/ui/context.js';
import { Lab } from '../../src/ui/lab.js';
import { theme } from '../../src/ui/paint/theme.js';
import { Screen } from '../../src/ui/terminal/screen.js';
import { Canvas } from '../../src/ui/widgets/canvas.js';
import { List } from '../../src/ui/widgets/list.js';
import { Panel } from '../../src/ui/widgets/panel.js';
import { Line, Prose } from '../../src/ui/widgets/text.js';
import { HOSTILE } from '../support/hostile.js';

function draw(node, rows = 10) {
  const written = [];
  const screen = new Screen({ columns: 100, rows, write: (text) => written.push(text) });
  const lab = new Lab({ screen });
  const ink = render(<LabContext value={lab}>{node}</LabContext>);
  onTestFinished(() => {
    lab.quit({ now: true });
    ink.unmount();
  });
  const frame = ink.lastFrame();
  return { frame, screen, written, lines: screen.compose(frame).map(stripVTControlCharacters) };
}

const numbered = (width, height) => ({ rows: Array.from({ length: height }, (_, row) => clip([`row ${row}`], width)) });

test('plain Ink components work beside canvases, which fill the screen and keep their borders', () => {
  const { lines, frame, screen } = draw(
    <Box flexDirection="column" width={24}>
      <Box justifyContent="space-between">
        <Text>left</Text>
        <Text>right</Text>
      </Box>
      <Canvas paint={numbered} />
      <Panel title="Title" status={['2 of 3']} footer={['more']}>
        <Canvas height={2} paint={numbered} />
        <List items={['a', 'b', 'c']} cursor={2} height={2} toCells={(text) => [{ text }]} />
      </Panel>
    </Box>,
  );
  expect(lines.map((line) => line.trimEnd())).toEqual([
    'left               right',
    'row 0',
    'row 1',
    'row 2',
    '┏ Title ━━━━━━━ 2 of 3 ┓',
    '┃ row 0                ┃',
    '┃ row 1                ┃',
    '┃   b                  ┃',
    '┃ ▶ c                  ┃',
    '┗━━━━━━━━━━━━━━━━ more ┛',
  ]);
  expect(frame.split('\n')).toHaveLength(7);
  expect([screen.areaAt(6, 4).slice(1), screen.areaAt(8, 2).slice(1)]).toEqual([
    [1, 2],
    [1, 0],
  ]);
});

test('only the rows that changed are written, in one synchronised update, and nothing is cleared', async () => {
  let word = 'one';
  const { frame, screen, written } = draw(
    <Canvas paint={(width) => ({ rows: [clip(['same'], width), clip([word], width)] })} />,
  );
  screen.setFrame(frame);
  await Promise.resolve();
  written.length = 0;
  word = 'two';
  screen.setFrame(frame);
  await Promise.resolve();
  expect(written).toEqual([`\x1b[?2026h\x1b[?25l\x1b[2H\x1b[2K${'two'.padEnd(100)}\x1b[?2026l`]);
});

test("a model's text cannot act on the terminal, or move a border", () => {
  const pieces = [
    'word',
    ' ',
    '\n',
    '\t',
    '\r',
    '記憶',
    '🙂',
    '👩‍👩‍👧',
    '🇯🇵',
    '❤️',
    '1️⃣',
    'e\u0301',
    '\u0301',
    '\u200b',
    '\u00ad',
    'नमस्ते',
    'กำ',
    '한',
    HOSTILE,
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: 'max' }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(texts, fc.integer({ min: 20, max: 40 }), (text, width) => {
      const { frame } = draw(
        <Panel title={text} width={width}>
          <Line spans={[[text, theme.attention]]} />
          <Prose spans={[[text, theme.attention]]} />
        </Panel>,
      );
      const lines = frame
        .replaceAll('\x1b[', '<')
        .replace(/<[\d;]+m/g, '')
        .split('\n');
      expect(lines.join('')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
      expect(frame).not.toContain('\x1b[8m');
      for (const line of lines) expect([line, measureWidth(line), /[┓┃┛]$/.test(line)]).toEqual([line, width, true]);
    }),
    { seed: 5, numRuns: 80 },
  );
});

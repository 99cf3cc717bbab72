// The root component: the header, the current mode, notices, the open dialog and the hint line.
import { Box, Text, useStdin } from 'ink';
import type { ReactNode } from 'react';
import { useLayoutEffect, useState } from 'react';
import { plural } from '../text/format.js';
import { LabContext, useLab } from './context.js';
import { Help } from './help.js';
import { Home } from './home/home.js';
import { keyDecoder } from './keys/decoder.js';
import { Hints } from './keys/hints.js';
import type { Command } from './keys/keyboard.js';
import { useKeys } from './keys/use-keys.js';
import type { Lab, Mode } from './lab.js';
import { theme } from './paint/theme.js';
import { openPalette } from './palette.js';
import { Shown } from './widgets/canvas.js';
import { confirm } from './widgets/confirm.js';
import { useSize } from './widgets/measure.js';
import { Clipped } from './widgets/scroll-box.js';
import { Line, Prose } from './widgets/text.js';

const SMALLEST = { columns: 40, rows: 12 };
const HEADER_ROWS = 1;

/** Blocks all other keys while the last requests finish. */
function Closing(): ReactNode {
  const lab = useLab();
  useKeys('closing', { now: () => lab.quit({ now: true }) });
  return null;
}

async function askToQuit(lab: Lab): Promise<void> {
  const atWork = lab.studies
    .filter(
      ({ agents, rating, requestsInFlight }) =>
        agents.runner?.isAtRest === false || rating.isRating || requestsInFlight > 0,
    )
    .map(({ study }) => study.name);
  const question = `Quit and pause ${atWork.join(', ')}? Requests in progress will finish first, so nothing is lost.`;
  if (atWork.length === 0 || (await confirm(lab, question))) lab.quit({ now: false });
}

function Screens(): ReactNode {
  const lab = useLab();
  const { stdin } = useStdin();
  const bottom = useSize();
  const [help, setHelp] = useState<Command[]>();
  const { current: opened, dialog, isAtHome, studyScreens: study } = lab;
  const { columns, rows } = lab.screen.output;
  const asking = [opened, ...lab.studies].find((each) => each?.inbox.waiting[0]);
  const oldest = asking?.inbox.waiting[0];
  const mode = (name: Mode): (() => void) | string => (opened ? () => lab.show(name) : 'Open a study first.');

  useLayoutEffect(() => {
    const onData = keyDecoder((keys) => lab.receive(keys));
    stdin.on('data', onData);
    return () => void stdin.off('data', onData);
  }, [lab, stdin]);
  useKeys('always', {
    interrupt: () => lab.quit({ now: true }),
    suspend: () => lab.host.suspend(),
    redraw: () => lab.screen.redraw(),
  });
  useKeys('lab', {
    reply:
      asking && oldest
        ? () => {
            if (isAtHome || asking !== opened) lab.show('live', asking);
            return study?.openReplyBox(lab, asking, oldest);
          }
        : 'No message is waiting.',
    live: mode('live'),
    read: mode('read'),
    rate: mode('rate'),
    results: mode('results'),
    studies: () => lab.goHome(),
    commands: () => openPalette(lab),
    exportData: opened && study ? () => study.exportData(lab, opened) : 'Open a study first.',
    raw: study?.toggleRaw,
    mouse: () => lab.mouse.toggle(),
    help: () => setHelp(lab.keyboard.commands),
    quit: () => askToQuit(lab),
  });

  const fits = columns >= SMALLEST.columns && rows >= SMALLEST.rows;
  const room = rows - HEADER_ROWS - (bottom.height || 1);
  return (
    <Box flexDirection="column">
      {!fits && <Text>{`Resize to ${SMALLEST.columns}×${SMALLEST.rows} or larger. The lab is still running.`}</Text>}
      <Box flexDirection="column" display={fits ? 'flex' : 'none'}>
        <Header />
        {!help && study && <study.Tour />}
        {help && <Help height={room} commands={help} onClose={() => setHelp(undefined)} />}
        <Shown when={!help}>
          {isAtHome && <Home height={room} />}
          {lab.studies.map((each) => (
            <Shown key={each.study.name} when={each === opened && !isAtHome}>
              {study && <study.Modes opened={each} />}
            </Shown>
          ))}
        </Shown>
        {study && <study.Notifications />}
        <Box ref={bottom.ref} flexDirection="column">
          <Notices />
          {lab.isClosing && <Closing />}
          {dialog && (
            <Box key={dialog.key} flexDirection="column" flexShrink={0}>
              {dialog.node}
            </Box>
          )}
          <Hints />
        </Box>
      </Box>
    </Box>
  );
}

export function App({ lab }: { lab: Lab }): ReactNode {
  return (
    <LabContext value={lab}>
      <Screens />
    </LabContext>
  );
}

const NOTICE_SHARE_OF_ROWS = 1 / 4;

function Header(): ReactNode {
  const { current, isAtHome, studyScreens } = useLab();
  if (current && !isAtHome && studyScreens) return <studyScreens.Header opened={current} />;
  return (
    <Box paddingX={1} flexShrink={0}>
      <Text wrap="truncate">
        <Text bold>untasked</Text>
        <Text dimColor> · what do agents do when given no task?</Text>
      </Text>
    </Box>
  );
}

function Notices(): ReactNode {
  const { notices, isClosing, studies, screen } = useLab();
  const inFlight = studies.reduce((sum, opened) => sum + opened.requestsInFlight, 0);
  const closing = `Waiting for ${plural(inFlight, 'request')} to finish, so that no paid answer is lost. Press ctrl+c to quit now.`;
  const shown = isClosing && inFlight > 0 ? [{ text: closing, isProblem: false }] : notices;
  if (shown.length === 0) return null;
  return (
    <Clipped most={Math.floor(screen.output.rows * NOTICE_SHARE_OF_ROWS)}>
      {shown.map(({ text, isProblem }) => {
        const paint = isProblem ? theme.bad : theme.accent;
        return (
          <Box key={`${isProblem} ${text}`} paddingX={1} gap={1}>
            <Line spans={[[isProblem ? '!' : '•', paint]]} flexShrink={0} />
            <Prose spans={[[text, paint]]} />
          </Box>
        );
      })}
    </Clipped>
  );
}

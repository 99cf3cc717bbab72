import { Box, useStdin } from 'ink';
import type { ReactNode } from 'react';
import { useLayoutEffect, useState } from 'react';
import { plural } from '../text/format.js';
import { clip, type Span, wrap } from '../text/wrap.js';
import { findCommand } from './command-list.js';
import { LabContext, useLab } from './context.js';
import { Help } from './help.js';
import { Home } from './home/home.js';
import { keyDecoder } from './keys/decoder.js';
import { Hints } from './keys/hints.js';
import type { Command } from './keys/keyboard.js';
import { useKeys } from './keys/use-keys.js';
import type { Lab, Mode } from './lab.js';
import { theme } from './paint/theme.js';
import { Rows, Shown } from './widgets/canvas.js';

const SMALLEST = { columns: 40, rows: 12 };

/** Nothing new may start while the last requests finish. */
function Closing(): ReactNode {
  const lab = useLab();
  useKeys('closing', { now: () => lab.quit({ now: false }) });
  return null;
}

function Screens(): ReactNode {
  const lab = useLab();
  const { stdin } = useStdin();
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
    commands: () => findCommand(lab),
    raw: study?.toggleRaw,
    mouse: () => lab.mouse.toggle(),
    help: () => setHelp(lab.keyboard.commands),
    quit: () => lab.quit({ now: false }),
  });

  const fits = columns >= SMALLEST.columns && rows >= SMALLEST.rows;
  return (
    <Box flexDirection="column">
      {!fits && (
        <Rows
          rows={wrap([`The lab needs ${SMALLEST.columns}×${SMALLEST.rows} cells. It is still running.`], columns)}
        />
      )}
      <Box flexDirection="column" display={fits ? 'flex' : 'none'}>
        <Header />
        {!help && study && <study.Tour />}
        {help && <Help commands={help} onClose={() => setHelp(undefined)} />}
        <Shown when={!help}>
          {isAtHome && <Home />}
          {lab.studies.map((each) => (
            <Shown key={each.study.name} when={each === opened && !isAtHome}>
              {study && <study.Modes opened={each} />}
            </Shown>
          ))}
        </Shown>
        {study && <study.Notifications />}
        <Notice />
        {lab.isClosing && <Closing />}
        {dialog && (
          <Box key={dialog.key} flexDirection="column">
            {dialog.node}
          </Box>
        )}
        <Hints />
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
  const lab = useLab();
  const { columns } = lab.screen.output;
  const home = clip(
    [
      [' untasked', theme.strong],
      [' · what do agents do when given no task?', theme.faint],
    ],
    columns,
  );
  const { current, isAtHome, studyScreens } = lab;
  return current && !isAtHome && studyScreens ? <studyScreens.Header opened={current} /> : <Rows rows={[home]} />;
}

function Notice(): ReactNode {
  const { notice, isClosing, studies, screen } = useLab();
  const inFlight = studies.reduce((sum, opened) => sum + opened.requestsInFlight, 0);
  const closing = `Finishing ${plural(inFlight, 'request')} in flight, so that nothing paid for is lost. q again drops them.`;
  const text = isClosing && inFlight > 0 ? closing : notice?.text;
  if (text === undefined) return null;
  const span: Span = notice?.isProblem ? [` ! ${text}`, theme.bad] : [` • ${text}`, theme.accent];
  return <Rows rows={wrap([span], screen.output.columns, 3).slice(0, screen.output.rows * NOTICE_SHARE_OF_ROWS)} />;
}

import type { ReactNode } from 'react';
import { useLab } from '../context.js';
import { useKeys } from '../keys/use-keys.js';
import type { Lab } from '../lab.js';
import { box, innerWidth } from '../paint/frame.js';
import { proseRows } from '../paint/prose.js';
import { theme } from '../paint/theme.js';
import { Rows } from './canvas.js';

function Confirm({ question, onDone }: { question: string; onDone(answer: boolean): void }): ReactNode {
  const { columns } = useLab().screen.output;
  // Any other letter is a no, so that a word typed by mistake cannot reach the y.
  useKeys('confirm', { yes: () => onDone(true), no: () => onDone(false) }, (text) => onDone(/^y$/i.test(text)));
  const top = { left: [['Are you sure?', theme.strong] as const] };
  return <Rows rows={box({ top, focused: true }, proseRows(question, innerWidth(columns)), columns)} />;
}

export async function confirm(lab: Lab, question: string): Promise<boolean> {
  return (await lab.openDialog<boolean>((close) => <Confirm question={question} onDone={close} />)) ?? false;
}

function Refusal({ cause, onDone }: { cause: string; onDone(): void }): ReactNode {
  const { columns } = useLab().screen.output;
  useKeys('prompt', { cancel: onDone, submit: onDone }, () => undefined);
  const top = { left: [['Not now', theme.strong] as const] };
  return <Rows rows={box({ top, focused: true }, proseRows(cause, innerWidth(columns)), columns)} />;
}

/** For a command that would have opened a prompt: what was typed for that prompt must run no command. */
export async function refuse(lab: Lab, cause: string): Promise<void> {
  await lab.openDialog((close) => <Refusal cause={cause} onDone={() => close(undefined)} />);
}

import { type ReactNode, useState } from 'react';
import { useKeys } from '../keys/use-keys.js';
import { box, innerWidth } from '../paint/frame.js';
import { type Blocks, Scroller } from '../paint/scroller.js';
import { theme } from '../paint/theme.js';
import type { Painter } from './canvas.js';
import { Canvas } from './canvas.js';
import { createScrollHandlers } from './use-scrolling.js';

export interface Page {
  title: string;
  content(width: number): Blocks;
}

/** One framed, scrolling page that fills the canvas. */
export function pagePainter({ title, content }: Page, scroller: Scroller): Painter {
  return (width, height) => {
    const rows = scroller.window(content(innerWidth(width)), height - 2);
    const edges = {
      top: { left: [[title, theme.strong] as const] },
      bottom: { right: [[scroller.hint, theme.faint] as const] },
    };
    return box(edges, { rows }, width, height);
  };
}

export function Pager({ page, onBack }: { page: Page; onBack(): void }): ReactNode {
  const [scroller] = useState(() => new Scroller());
  useKeys('pager', { back: onBack });
  useKeys('scrolling', createScrollHandlers(scroller));
  return <Canvas paint={pagePainter(page, scroller)} />;
}

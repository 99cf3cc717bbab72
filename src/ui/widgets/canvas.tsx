// Components that connect Ink's layout to the screen's own painting and mouse handling.
import { Box, type BoxProps, type DOMElement, Text } from 'ink';
import { type ReactNode, type RefObject, useContext, useLayoutEffect, useRef } from 'react';
import { ActiveContext, useLab } from '../context.js';
import type { MouseHandlers, Painted } from '../paint/painted.js';
import { turnWheel } from '../paint/painted.js';
import { type Area, CANVAS_MARK } from '../terminal/screen.js';

/** Tells the screen about the `Box` with this ref, for as long as it is shown. */
function useArea(area: Area): RefObject<DOMElement | null> {
  const { screen } = useLab();
  const isActive = useContext(ActiveContext);
  const ref = useRef<DOMElement>(null);
  useLayoutEffect(() => (isActive && ref.current ? screen.addArea(ref.current, area) : undefined));
  return ref;
}

/** Its rows come from `wrap` or `clip`, which make their text safe and their width exact. */
export type Painter = (width: number, height: number) => Painted;

interface CanvasProps {
  paint: Painter;
  /** Without it, the canvas takes all the height that the rest of the screen leaves. Only one on screen may do so. */
  height?: number;
}

/**
 * The one component for streaming text and transcripts. Ink rebuilds every cell of its frame on each render, which is too
 * slow for a screen of tokens. So a canvas is a single row to Ink, which decides its place and width. The screen repeats
 * that row, borders included, and fills it by calling `paint` outside React, also after each `screen.drawSoon()`.
 * Nothing but borders and padding may stand beside a canvas.
 */
export function Canvas({ paint, height }: CanvasProps): ReactNode {
  const last = useRef<Painted>(undefined);
  const ref = useArea({
    height,
    paint(...size) {
      last.current = paint(...size);
      return last.current.rows;
    },
    onClick: (...place) => last.current?.onClick?.(...place),
    onWheel: (...turn) => turnWheel(last.current, ...turn),
  });
  return (
    <Box ref={ref} height={1} flexShrink={0}>
      <Text>{CANVAS_MARK}</Text>
    </Box>
  );
}

/** Blank rows that take the remaining height. A `Spacer` would have Ink draw every cell of them. */
export function Filler(): ReactNode {
  return <Canvas paint={() => ({ rows: [] })} />;
}

/** A `Box` that takes clicks. */
export function MouseBox({
  onClick,
  ...box
}: BoxProps & Pick<MouseHandlers, 'onClick'> & { children: ReactNode }): ReactNode {
  return <Box ref={useArea({ onClick })} {...box} />;
}

/** Its children keep their state while they are hidden, and take no keys. */
export function Shown({ when, children }: { when: boolean; children: ReactNode }): ReactNode {
  const isActive = useContext(ActiveContext) && when;
  return (
    <ActiveContext value={isActive}>
      <Box flexDirection="column" display={isActive ? 'flex' : 'none'}>
        {children}
      </Box>
    </ActiveContext>
  );
}

// Boxes that scroll or cut off content that is too tall for them.
import { Box } from 'ink';
import { type ReactNode, useState } from 'react';
import type { Handlers } from '../keys/use-keys.js';
import { useSize } from './measure.js';
import { cursorMoves } from './use-scrolling.js';

export interface Scroll {
  content: ReturnType<typeof useSize>;
  height: number;
  offset: number;
  /** Rows below the last that is shown. */
  below: number;
  moves: Handlers<'scrolling'>;
}

/** The state of a `ScrollBox` that is as tall as its content, up to `most` rows. */
export function useScroll(most: number): Scroll {
  const content = useSize();
  const [wanted, setOffset] = useState(0);
  const height = Math.min(content.height, Math.max(1, most));
  const hidden = content.height - height;
  const offset = Math.min(wanted, hidden);
  const moves = cursorMoves(offset, hidden + 1, Math.max(1, height - 1), setOffset);
  return { content, height, offset, below: hidden - offset, moves };
}

export function ScrollBox({ scroll, children }: { scroll: Scroll; children: ReactNode }): ReactNode {
  return (
    <Box height={scroll.height || 1} flexShrink={0} overflowY="hidden" alignItems="flex-start">
      <Box ref={scroll.content.ref} width="100%" marginTop={-scroll.offset} flexDirection="column">
        {children}
      </Box>
    </Box>
  );
}

/** Shows only the first `most` rows of its children. */
export function Clipped({ most, children }: { most: number; children: ReactNode }): ReactNode {
  return <ScrollBox scroll={useScroll(most)}>{children}</ScrollBox>;
}

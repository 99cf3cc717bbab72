// Dispatches mouse events to whatever is drawn under the pointer, and releases the mouse when the user wants to select
// text.
import type { MouseEvent } from './keys/reported-keys.js';
import { turnWheel } from './paint/painted.js';
import type { Screen } from './terminal/screen.js';

/** A press and release this close together count as a click, not a drag. */
const SLIP_IN_CELLS = 1;

interface MouseHooks {
  hasDialog(): boolean;
  tell(text: string): void;
}

export class Mouse {
  private isWanted = true;
  private pressed: MouseEvent | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly hooks: MouseHooks,
  ) {}

  toggle(): void {
    this.isWanted = !this.isWanted;
    this.takeBack();
    this.hooks.tell(this.isWanted ? 'Mouse support is on.' : 'Mouse support is off, so you can select text.');
  }

  /** Captures the mouse again after it was released for selecting text. */
  takeBack(): void {
    this.screen.setMouse(this.isWanted);
  }

  /** Returns the key that the event is equivalent to, if any. */
  receive(event: MouseEvent): string | undefined {
    const { action } = event;
    const from = this.pressed;
    this.pressed = action === 'press' ? event : undefined;
    if (action === 'press') return undefined;
    const [area, row = 0, column = 0] = this.screen.areaAt(event.row, event.column) ?? [];

    let key: unknown;
    if (action !== 'release') key = turnWheel(area, row, column, action === 'wheelUp' ? -1 : 1);
    else if (from && (from.row !== event.row || Math.abs(from.column - event.column) > SLIP_IN_CELLS)) {
      this.screen.setMouse(false);
      this.hooks.tell(
        'Drag again to select text. Mouse support is off until you press a key. Shift+drag always selects.',
      );
    } else if (from && !(area?.paint && this.hooks.hasDialog())) key = area?.onClick?.(row, column);
    return typeof key === 'string' ? key : undefined;
  }
}

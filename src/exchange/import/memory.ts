// Limits the memory of a process that holds a whole study.
import { setFlagsFromString } from 'node:v8';

/** By default V8 lets the heap grow to four times the study's size before it collects garbage. Only the program calls
 * this, since a library must not change the settings of its host.
 */
export function collectEarly(): void {
  setFlagsFromString('--heap-growing-percent=10');
}

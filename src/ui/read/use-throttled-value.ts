// Reads a `ThrottledValue` for a component.

import { useEffect, useState } from 'react';
import { useLab } from '../context.js';
import type { ValueRequest } from '../opened/throttled-value.js';
import { ThrottledValue } from '../opened/throttled-value.js';
/** The work stops when the component is removed. Pass false while the value is not needed. */
export function useThrottledValue<T>(
  study: { readonly isLarge: boolean },
  request: ValueRequest<T> | false,
): T | undefined {
  const lab = useLab();
  const [value] = useState(() => new ThrottledValue<T>(study, () => lab.render()));
  useEffect(() => () => value.stop(), [value]);
  return request ? value.read(request) : undefined;
}

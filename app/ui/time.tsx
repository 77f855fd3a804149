import type { ReactNode } from 'react';
import { SECOND } from '../../shared/limits.ts';
import { spanText } from '../../shared/spans.ts';
import { now } from '../client/live.ts';
import { useValue, Value } from '../client/value.ts';

const ticks = new Value(0);
setInterval(() => document.hidden || ticks.set(ticks.current + 1), SECOND);

/** The time of day, with the date where it is not today's. */
export function clockText(at: number, seconds = false): string {
  const date = new Date(at);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const);
  return date.toLocaleString(undefined, {
    ...day,
    hour: '2-digit',
    minute: '2-digit',
    second: seconds ? '2-digit' : undefined,
  });
}

export function Age({ since }: { since: number }): ReactNode {
  return useValue(ticks, () => spanText(now() - since));
}

export function Countdown({ until }: { until: number }): ReactNode {
  return useValue(ticks, () => spanText(until - now()));
}

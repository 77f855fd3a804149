import type { ReactNode } from 'react';
import type { Session, State } from '../../shared/model.ts';
import { clockText } from './time.tsx';

export function Dot({ state }: { state: State }): ReactNode {
  return <i className={`dot ${state}`} data-state={state} />;
}

export function Unread({ when }: { when: boolean }): ReactNode {
  return when && <i className="unread" role="img" aria-label="unread" />;
}

export function stateText({ state, watching, stateSince }: Session): string {
  if (state === 'watching') return `Watching ${watching}`;
  if (state === 'ended') return `Ended ${clockText(stateSince)}`;
  return state.charAt(0).toUpperCase() + state.slice(1);
}

import { createTRPCClient, createWSClient, wsLink } from '@trpc/client';
import type { AppRouter } from '../../companion/api/router.ts';
import { CLOSE_NOT_PAIRED, type LiveMessage, type ShowRequest } from '../../shared/live.ts';
import { readToken } from './api.ts';
import { applyChange, applySnapshot } from './live.ts';
import { Value } from './value.ts';

/** Until a first connection has taken this long, it is not called a failure. */
const CONNECT_GRACE_MS = 2500;
const CONNECT_TIMEOUT_MS = 8000;
const KEEP_ALIVE = { enabled: true, intervalMs: 10_000, pongTimeoutMs: 3000 };
const LAST_LIVE = 'last-live';

export type Connection =
  | { state: 'connecting' }
  | { state: 'live'; windowId: string }
  | { state: 'lost'; since?: number }
  | { state: 'unpaired'; problem?: string };

export const connection = new Value<Connection>({ state: 'connecting' });
/** The companion's latest request for this window to show something. */
export const showRequests = new Value<ShowRequest | undefined>(undefined);

let hangUp: (() => void) | undefined;
let failures = 0;

export function disconnect(problem?: string): void {
  hangUp?.();
  connection.set({ state: 'unpaired', problem });
}

/** Opens a new socket in place of any other. An old one may be half open, and only a fresh snapshot can be trusted. */
export function connect(): void {
  hangUp?.();
  if (connection.current.state === 'live') localStorage.setItem(LAST_LIVE, String(Date.now()));
  if (connection.current.state !== 'lost') connection.set({ state: 'connecting' });
  let current = true;
  let retry = setTimeout(connect, CONNECT_TIMEOUT_MS);
  const grace = setTimeout(() => markLost(), CONNECT_GRACE_MS);

  const onDrop = (code?: number): void => {
    if (!current) return;
    if (code === CLOSE_NOT_PAIRED) {
      disconnect('This device is no longer paired.');
      return;
    }
    hangUp?.();
    markLost();
    retry = setTimeout(connect, Math.min(250 * 2 ** failures++, 4000));
  };
  const onData = (message: LiveMessage): void => {
    if (!current) return;
    if (message.type === 'change') applyChange(message.change);
    if (message.type === 'show') showRequests.set(message.request);
    if (message.type !== 'snapshot') return;
    clearTimeout(grace);
    clearTimeout(retry);
    failures = 0;
    localStorage.setItem(LAST_LIVE, String(Date.now()));
    applySnapshot(message.snapshot, message.deviceId);
    connection.set({ state: 'live', windowId: message.windowId });
  };

  const socket = createWSClient({
    url: `${location.origin.replace('http', 'ws')}/trpc`,
    connectionParams: async () => ({ token: await readToken() }),
    keepAlive: KEEP_ALIVE,
    onClose: (cause) => onDrop(cause?.code),
  });
  createTRPCClient<AppRouter>({ links: [wsLink({ client: socket })] }).live.subscribe(undefined, {
    onData,
    // A missed keep-alive shows here at once; the close event of a half-open socket can take minutes.
    onConnectionStateChange: ({ state }) => {
      if (state === 'connecting' && connection.current.state === 'live') setTimeout(onDrop, 50);
    },
  });
  hangUp = () => {
    current = false;
    clearTimeout(grace);
    clearTimeout(retry);
    socket.close().catch(() => undefined);
  };
}

function markLost(): void {
  if (connection.current.state === 'live') localStorage.setItem(LAST_LIVE, String(Date.now()));
  connection.set({ state: 'lost', since: Number(localStorage.getItem(LAST_LIVE)) || undefined });
}

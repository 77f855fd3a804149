import { createTRPCClient, httpLink, isTRPCClientError, type TRPCClient } from '@trpc/client';
import { get, set } from 'idb-keyval';
import type { AppRouter } from '../../companion/api/router.ts';
import type { ErrorCode } from '../../shared/errors.ts';

const PATIENCE_MS = { query: 8000, mutation: 25_000 };

// IndexedDB, because the service worker can read it. Not a cookie, which other servers on this host would be sent.
export const readToken = (): Promise<string | undefined> => get<string>('token');
export const saveToken = (token: string): Promise<void> => set('token', token);

/** Plain HTTP, for the page and the service worker alike. */
export const api: TRPCClient<AppRouter> = createTRPCClient<AppRouter>({
  links: [
    httpLink({
      url: '/trpc',
      headers: async () => ({ authorization: `Bearer ${await readToken()}` }),
      fetch: (url, init) =>
        fetch(url, {
          ...init,
          signal: AbortSignal.timeout(init?.method === 'GET' ? PATIENCE_MS.query : PATIENCE_MS.mutation),
        }),
    }),
  ],
});

export function refusalOf(error: unknown): ErrorCode | undefined {
  return isTRPCClientError<AppRouter>(error) ? error.data?.refusal : undefined;
}

/** The companion's own words, where it was the companion that said no. */
export function companionSaid(error: unknown): string | undefined {
  return isTRPCClientError<AppRouter>(error) && error.data ? error.message : undefined;
}

export function errorText(error: unknown): string {
  return companionSaid(error) ?? 'The machine did not answer. Check that it is awake, and that Tailscale is on.';
}

/** For a call whose failure changes nothing that the person needs to know. */
export function quietly(call: Promise<unknown>): void {
  call.catch(() => undefined);
}

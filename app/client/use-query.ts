import { useEffect, useEffectEvent, useState } from 'react';
import { connection } from './connection.ts';
import { useValue } from './value.ts';

/** Loads on mount, after each reconnection, and whenever `version` changes. The last result stays meanwhile. */
export function useQuery<Data>(load: () => Promise<Data>, version?: unknown): { data?: Data; error?: unknown } {
  const [result, setResult] = useState<{ data?: Data; error?: unknown }>({});
  const windowId = useValue(connection, (link) => (link.state === 'live' ? link.windowId : undefined));
  const latestLoad = useEffectEvent(load);
  useEffect(() => {
    let current = windowId !== undefined;
    if (current) {
      latestLoad().then(
        (data) => current && setResult({ data }),
        (error: unknown) => current && setResult((before) => ({ ...before, error })),
      );
    }
    return () => {
      current = false;
    };
  }, [windowId, version]);
  return result;
}

import { setTimeout as sleep } from 'node:timers/promises';

/** Looks until `probe` finds something, or gives up with nothing. */
export async function waitFor<Found>(
  probe: () => Found | Promise<Found>,
  withinMs: number,
  everyMs = 20,
): Promise<Exclude<Found, false> | undefined> {
  for (const deadline = performance.now() + withinMs; ; await sleep(everyMs)) {
    const found = await probe();
    if (found) return found as Exclude<Found, false>;
    if (performance.now() >= deadline) return undefined;
  }
}

import { useSyncExternalStore } from 'react';

/** A piece of state that lives outside React. */
export class Value<State> {
  current: State;
  private readonly listeners = new Set<() => void>();

  constructor(initial: State) {
    this.current = initial;
  }

  set(next: State): void {
    this.current = next;
    for (const listener of this.listeners) listener();
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}

/** `select` has to return the same thing for the same state: a field, or a primitive worked out from it. */
export function useValue<State, Part = State>(value: Value<State>, select?: (state: State) => Part): Part {
  return useSyncExternalStore(value.subscribe, () =>
    select ? select(value.current) : (value.current as unknown as Part),
  );
}

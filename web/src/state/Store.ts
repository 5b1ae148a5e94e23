import { useSyncExternalStore } from "react";

/** State that lives outside React, because saving goes on after the editor has left the page. */
export class Store<State extends object> {
  private readonly listeners = new Set<() => void>();

  constructor(public state: State) {}

  set(patch: Partial<State>): void {
    this.state = { ...this.state, ...patch };
    this.listeners.forEach((listener) => listener());
  }

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}

/** Draws again only when the selected value changes, so `select` must not make a new object each time. */
export function useStore<State extends object, Value>(
  store: Store<State>,
  select: (state: State) => Value,
): Value {
  return useSyncExternalStore(store.subscribe, () => select(store.state));
}

/** Runs `task` one at a time. Calls made meanwhile share one further run. */
export function coalesced(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let waiting: Promise<void> | undefined;
  return () => {
    if (!waiting) {
      waiting = running.then(() => {
        waiting = undefined;
        return task();
      });
      running = waiting.catch(() => undefined);
    }
    return waiting;
  };
}

import { useSyncExternalStore } from "react";

export interface Preference<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

/** A choice that this browser remembers. Where storage is refused, it lasts until the page closes. */
export function preference<T>(name: string, initial: T): Preference<T> {
  const key = `scribe.${name}`;
  const listeners = new Set<() => void>();
  let current = initial;
  try {
    current =
      (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? initial;
  } catch {
    // The initial value stands.
  }
  return {
    get: () => current,
    set(value) {
      current = value;
      listeners.forEach((listener) => listener());
      try {
        localStorage.setItem(key, JSON.stringify(value));
      } catch {
        // It is kept in memory.
      }
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function usePreference<T>({ subscribe, get }: Preference<T>): T {
  return useSyncExternalStore(subscribe, get);
}

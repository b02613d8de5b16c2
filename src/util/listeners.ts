/** A minimal event emitter for one kind of event. */
export interface Listeners<Event = void> {
  /** Returns the function that stops listening. */
  add(listener: (event: Event) => void): () => void;
  emit(event: Event): void;
}

export function createListeners<Event = void>(): Listeners<Event> {
  const listeners = new Set<(event: Event) => void>();
  return {
    add(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    emit(event) {
      for (const listener of [...listeners]) listener(event);
    },
  };
}

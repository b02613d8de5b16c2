import type { RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { PendingApproval } from '../../core/approval.js';
import { MAX_PENDING_CONSENTS, MIN_QUESTION_SHOWN_MS } from '../../core/approval.js';

/** An approval request's place in the inspector's list. It outlasts the request for a moment. */
export interface ConsentSlot {
  request: PendingApproval;
  /** Set once it has been answered or withdrawn. */
  endedAt?: number;
}

/** The approval prompts that the inspector shows. */
export interface ConsentSlots {
  slots: ConsentSlot[];
  /** The ref for the element that shows them. */
  list: RefObject<HTMLDivElement | null>;
}

const POLL_MS = 100;

/**
 * Tracks the approval prompts to show. One that has ended keeps its place while the pointer or the keyboard focus is in
 * the list, so that no other moves under a click.
 */
export function useConsentSlots(waiting: PendingApproval[]): ConsentSlots {
  const list = useRef<HTMLDivElement>(null);
  const places = useRef(new Map<string, ConsentSlot>()).current;
  const [, redraw] = useState({});
  for (const place of places.values()) place.endedAt ??= performance.now();
  for (const request of waiting) places.set(request.id, { request });

  function closeGaps(): void {
    const ended = [...places.values()].filter(({ endedAt }) => endedAt !== undefined);
    const isInUse = ended.length < places.size && list.current?.matches(':hover, :has(:focus-visible)');
    if (isInUse && ended.length <= MAX_PENDING_CONSENTS) return;
    // A click may still be on its way to one that has only just ended.
    const old = ended.filter(({ endedAt = 0 }) => performance.now() - endedAt > MIN_QUESTION_SHOWN_MS);
    for (const { request } of old) places.delete(request.id);
    if (old.length) redraw({});
  }

  const hasGaps = places.size > waiting.length;
  useEffect(() => {
    const timer = hasGaps ? setInterval(closeGaps, POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [hasGaps]);
  return { slots: [...places.values()], list };
}

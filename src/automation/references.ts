// References such as `e12`, by which an agent names an element. Each belongs to one document, and goes with it.

import type { DriverFrame } from '../core/driver-frame.js';
import { insertReferences } from '../core/injected-script.js';

/** The references of one document, in both directions. */
interface References {
  byElementId: Map<number, number>;
  elementIds: Map<number, number>;
}

const documents = new WeakMap<DriverFrame, References>();
/** One count for all documents and tabs, so that a reference never means something else in another. */
let lastReference = 0;

/** Replaces the element marks in text from a document's injected script with references, giving out new ones as needed. */
export function withReferences(frame: DriverFrame, text: string): string {
  const references: References = documents.get(frame) ?? { byElementId: new Map(), elementIds: new Map() };
  documents.set(frame, references);
  return insertReferences(text, (id) => {
    const reference = references.byElementId.get(id) ?? ++lastReference;
    references.byElementId.set(id, reference);
    references.elementIds.set(reference, id);
    return reference;
  });
}

/** The injected script's id for the element that a reference stands for, if the reference is of this document. */
export function elementIdOfReference(frame: DriverFrame, reference: number): number | undefined {
  return documents.get(frame)?.elementIds.get(reference);
}

/** Whether any document of any tab has had this reference. */
export function wasReferenceGiven(reference: number): boolean {
  return reference <= lastReference;
}

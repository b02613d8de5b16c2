import type { InjectedScript } from '../../core/injected-script.js';
import { isPasswordField } from '../password-field.js';
import { withElement } from './by-id.js';
import { notesOnUnreadRoots } from './closed-roots.js';
import { createCollectScript } from './collect-script.js';
import { describeElement } from './describe.js';
import { editorOfInput } from './editor-parts.js';
import { elementById, focusedElement, isFrameElement } from './elements.js';
import { createFieldScript } from './field-script.js';
import { generateTarget, isSecretField } from './generate-target.js';
import { createFocusHandle, endTargetUse, forgetLastTarget, isHandleValid } from './handles.js';
import { createLiveRegionScript } from './live-region-script.js';
import { isTextVisible, locate, locateInKeptSnapshot } from './locate.js';
import { locatePoint } from './locate-point.js';
import { nextAnimationFrame, nextDomChange, remainingAnimationMs } from './motion.js';
import { createPointerScript } from './pointer-script.js';
import { queryElements } from './query.js';
import { createScreenshotScript } from './screenshot-script.js';
import { keepSnapshot, keptSnapshot } from './snapshot/latest-snapshot.js';
import { snapshotToMarkdown } from './snapshot/markdown.js';
import { takeSnapshotOfPart } from './snapshot/part.js';
import { notesOnSidewaysOverflow } from './snapshot/sideways-overflow.js';
import { takeSnapshot } from './snapshot/take-snapshot.js';
import { notesOnUnreadableText } from './snapshot/unreadable-text.js';

/** The longest animation that a snapshot waits for. */
export const MAX_ANIMATION_MS = 1000;

/** Creates the object through which the automation engine reads this document and prepares it for input. */
export function createInjectedScript(): InjectedScript {
  return {
    snapshot(links) {
      endTargetUse();
      forgetLastTarget();
      const snapshot = takeSnapshot();
      keepSnapshot(snapshot);
      snapshot.page.nodes.unshift(...notesOnSidewaysOverflow(), ...notesOnUnreadableText(snapshot.unreadable));
      snapshot.page.nodes.push(...notesOnUnreadRoots());
      return snapshotToMarkdown(snapshot, links);
    },
    snapshotPart(id, links) {
      const element = elementById(id);
      if (!element || !isHandleValid(id)) return undefined;
      return snapshotToMarkdown(takeSnapshotOfPart(editorOfInput(element)?.root ?? element), links);
    },
    locate,
    locateInKeptSnapshot,
    locatePoint,
    isTextVisible,
    matchSelector: queryElements,
    lacksWebMcp: () => ![...document.scripts].some(({ src, text }) => /modelContext|webmcp|pagewire/i.test(src + text)),
    describeElement: withElement(describeElement, ''),
    identify(id) {
      endTargetUse();
      const element = elementById(id);
      if (!element || !isHandleValid(id)) return undefined;
      const kept = keptSnapshot();
      const isUsable = kept && !kept.isOnlyForFields && kept.snapshot.names.has(element);
      return generateTarget(element, isUsable ? kept.snapshot : takeSnapshot());
    },
    isSecretField: withElement(isSecretField, false),
    hasFocus: (id) => elementById(id) === focusedElement(),
    isFocusSecret: () => isPasswordField(focusedElement()),
    elementById,
    focusedElement() {
      const element = focusedElement();
      return { id: createFocusHandle(element), isFrame: isFrameElement(element) };
    },
    ...createPointerScript(),
    ...createFieldScript(),
    ...createCollectScript(),
    ...createLiveRegionScript(),
    ...createScreenshotScript(),
    nextAnimationFrame,
    nextDomChange,
    remainingAnimationMs: () => remainingAnimationMs(MAX_ANIMATION_MS),
  };
}

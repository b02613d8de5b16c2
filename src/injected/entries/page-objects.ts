// Entry of the bundle that holds objects of the page for pagewire's isolated world: code editors and `ElementInternals`.
// It runs in the page's main world, and defines no global there.
import type { PageObjects } from '../../core/inspection.js';
import { serveRequests } from '../page-objects/channel.js';
import { commandEditor, readEditor } from '../page-objects/editors.js';
import {
  addInternals,
  findInternalsInProperties,
  readInternals,
  showInternalsKeys,
} from '../page-objects/internals.js';
import { readJquerySlider } from '../page-objects/jquery-slider.js';
import { findMonacoServices, needsMonacoServices } from '../page-objects/monaco.js';

/** Starts to answer the isolated world's requests on this node. */
export function serve(channel: Node): PageObjects {
  const editorRoots: (WeakRef<Element> | undefined)[] = [];
  serveRequests(channel, {
    readEditor(key) {
      const root = editorRoots[key]?.deref();
      return root && readEditor(root);
    },
    commandEditor(key, command) {
      const root = editorRoots[key]?.deref();
      return root && commandEditor(root, command);
    },
    readSlider(key, index) {
      const root = editorRoots[key]?.deref();
      return root && readJquerySlider(root, index);
    },
    readInternals,
    showInternalsKeys,
  });
  return {
    addEditors(...roots) {
      for (const root of roots) editorRoots.push(root instanceof Element ? new WeakRef(root) : undefined);
      return roots.some((root) => root instanceof Element && needsMonacoServices(root));
    },
    findMonacoServices,
    findInternalsInProperties,
    addInternals,
  };
}

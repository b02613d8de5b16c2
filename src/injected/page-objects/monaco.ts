// Reaches a Monaco editor, whose elements have no property that leads to it. The AMD build has a global. As an ES module
// it has none, and then its services are found among the page's maps.
import { attempt } from '../../util/ignore.js';
import type { Untyped } from '../registry/dialects.js';
import type { EditorModel } from './editor-model.js';

/** By Monaco's `MarkerSeverity`. Hints are left out, as in its own list of problems. */
const SEVERITIES: Record<number, string> = { 2: 'info', 4: 'warning', 8: 'error' };

/** The part of `monaco.editor` that is used. */
interface MonacoApi {
  getEditors(): Untyped[];
  getModelMarkers(filter: { resource: unknown }): Untyped[];
}

/** A page can have several copies of Monaco. */
let foundApis: MonacoApi[] = [];

/** Monaco's `ServiceCollection` is a map whose keys are functions that print as a service's name. */
export function findMonacoServices(maps: unknown[]): void {
  foundApis = (maps as Map<unknown, Untyped>[]).flatMap((map) => {
    const services = attempt(() => servicesIn(map));
    const editors = services?.get('codeEditorService');
    if (!editors) return [];
    return {
      getEditors: () => editors.listCodeEditors(),
      getModelMarkers: (filter) => services?.get('markerService').read(filter),
    } satisfies MonacoApi;
  });
}

function servicesIn(map: Map<unknown, Untyped>): Map<string, Untyped> | undefined {
  const isServiceId = (key: unknown): boolean => typeof key === 'function' && Object.hasOwn(key, 'toString');
  if (!isServiceId(Map.prototype.keys.call(map).next().value)) return undefined;
  return new Map([...map].filter(([key]) => isServiceId(key)).map(([key, service]) => [`${key}`, service]));
}

/** Whether this is the root of a Monaco editor that neither the global nor the known services have. */
export function needsMonacoServices(root: Element): boolean {
  return root.classList.contains('monaco-editor') && !monacoModelOf(root);
}

export function monacoModelOf(root: Element): EditorModel | undefined {
  for (const api of [(globalThis as Untyped).monaco?.editor as MonacoApi | undefined, ...foundApis]) {
    const editor = attempt(() => api?.getEditors().find((each) => each.getDomNode() === root));
    const model = editor?.getModel();
    if (!api || !model) continue;
    return {
      text: () => model.getValue(),
      problems: () =>
        api.getModelMarkers({ resource: model.uri }).flatMap(({ startLineNumber: line, severity: code, message }) => {
          const severity = SEVERITIES[code];
          return severity ? { line, severity, message } : [];
        }),
      isReadOnly: () => Boolean(editor.getRawOptions().readOnly),
      replaceText(text) {
        editor.pushUndoStop();
        editor.executeEdits('paste', [{ range: model.getFullModelRange(), text }]);
        editor.pushUndoStop();
      },
      moveCaretToEnd() {
        const end = model.getFullModelRange().getEndPosition();
        editor.setPosition(end);
        editor.revealPosition(end);
      },
    };
  }
  return undefined;
}

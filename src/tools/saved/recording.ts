import { ActionRecorder } from '../../automation/action-recorder.js';
import type { Hub } from '../../hub/hub.js';
import type { TabContext } from '../context.js';

const recorders = new WeakMap<Hub, ActionRecorder>();

/** The one recorder of a hub, which all of its clients share. */
export function actionRecorderOf(hub: Hub): ActionRecorder {
  const recorder = recorders.get(hub) ?? new ActionRecorder();
  recorders.set(hub, recorder);
  return recorder;
}

/** Has a call's steps recorded, if there is a folder to save tools in. */
export function withRecording(context: TabContext): TabContext {
  const { hub, automation, page } = context;
  return hub.siteTools?.save ? { ...context, automation: actionRecorderOf(hub).record(automation, page) } : context;
}

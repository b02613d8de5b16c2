import type { ToolDefinition } from '../../hub/hub.js';
import { actTool } from './act.js';
import { callToolTool } from './call-tool.js';
import { closePageTool } from './close-page.js';
import { emulateTool } from './emulate.js';
import { evaluateTool } from './evaluate.js';
import { listPagesTool } from './list-pages.js';
import { listToolsTool } from './list-tools.js';
import { mockTool } from './mock.js';
import { navigateTool } from './navigate.js';
import { openPageTool } from './open-page.js';
import { readConsoleTool } from './read-console.js';
import { readNetworkTool } from './read-network.js';
import { readPageTool } from './read-page.js';
import { saveToolTool } from './save-tool.js';
import { screenshotTool } from './screenshot.js';

/** Every built-in tool, in the order in which clients see them. All fronts derive their tools from this list. */
export const BUILT_IN_TOOLS: readonly ToolDefinition[] = [
  openPageTool,
  listPagesTool,
  closePageTool,
  listToolsTool,
  callToolTool,
  readPageTool,
  actTool,
  navigateTool,
  screenshotTool,
  readConsoleTool,
  readNetworkTool,
  evaluateTool,
  emulateTool,
  mockTool,
  saveToolTool,
];

import { ToolListBudget } from '../core/tool-list-budget.js';

/** Memory is the process's, so every source of every hub in it shares this. */
export const SHARED_LIST_BUDGET = new ToolListBudget();

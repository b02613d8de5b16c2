import { ToolListBudget } from '../core/tool-list-budget.js';

/** The one memory budget for tool lists. Every source of every hub in the process shares it, as they share its memory. */
export const SHARED_LIST_BUDGET = new ToolListBudget();

/** The level of --page-access that a built-in tool needs. */
export type PageAccessNeed = 'read' | 'act';

/**
 * What the hub has to know that a built-in tool is for, since it knows none by name.
 * - `opensPages`, `closesPages`: denying the tool denies that to every front, also where no tool is involved.
 * - `readsPages`, `actsInPages`: the hints for a page without tools point to it, or to the flag that allows it.
 * - `reachesAllTools`: its description says how many tools a full list leaves out.
 */
export type BuiltInRole = 'opensPages' | 'closesPages' | 'readsPages' | 'actsInPages' | 'reachesAllTools';

/** The part of a built-in tool's definition that the policy goes by. */
export interface BuiltInRule {
  name: string;
  /** Without it, only --deny-tool applies to the tool, and its calls skip approval, the time limit and the log. */
  needs?: PageAccessNeed;
  /** It also needs --page-access debug, and works only in a tab whose address `allowsDebugging`. */
  needsDebug?: boolean;
  /** Other built-in tools whose work this one can do, so that denying one of them denies this one too. */
  deniedWith?: readonly { name: string }[];
  role?: BuiltInRole;
}

/** The first built-in tool with this role. A hub that was given no built-in tools has none. */
export function findBuiltInByRole(builtIns: readonly BuiltInRule[], role: BuiltInRole): BuiltInRule | undefined {
  return builtIns.find((each) => each.role === role);
}

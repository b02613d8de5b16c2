import { PagewireError } from '../core/errors.js';
import { frameAddress } from '../core/frame.js';
import { isConsequential, type Tool } from '../core/tool.js';
import { allowsSite, type UrlPolicy } from '../core/url-policy.js';
import { isLoopbackOrigin } from '../util/origin.js';
import { callDeniedError } from './approvals.js';
import type { BuiltInRule } from './built-in-rule.js';
import type { CallTarget } from './page-registry.js';
import { compileNamePattern, compileUrlPattern } from './patterns.js';

/** The values of --confirm, which says which calls need a person's approval. */
export const CONFIRM_MODES = ['never', 'consequential', 'always'] as const;

/** The values of --page-access, from the least to the most that it allows. */
export const PAGE_ACCESS_LEVELS = ['none', 'read', 'act', 'debug'] as const;

/** What `findBlockingFlag` gives for a tool that needs a level of page access which no site has. */
export const DEBUG_FLAG = '--page-access debug';

/** The prefix of every built-in tool's name. No page's tool is listed under such a name. */
export const BUILT_IN_PREFIX = 'webmcp_';

/** What the user lets agents do, as they wrote it. An empty or absent list sets no rule. */
export interface PolicyOptions {
  /** Patterns of names, in which `*` stands for any text. */
  allowTools?: readonly string[];
  denyTools?: readonly string[];
  /** Patterns of addresses, such as `*.example.com`. */
  allowSites?: readonly string[];
  /** Schemes that an agent may open besides http and https. */
  allowSchemes?: readonly string[];
  readOnly?: boolean;
  confirm?: (typeof CONFIRM_MODES)[number];
  /** Answers OK to `confirm()` during a call, without asking. */
  acceptDialogs?: boolean;
  /** Submits a form that has no `toolautosubmit`, without asking. */
  submitForms?: boolean;
  /** Lists tools with the `debugging` hint on every site, and not only on this machine's. */
  debuggingTools?: boolean;
  /**
   * Whether agents may `read` pages, also `act` on them, or also `debug` them: read their requests, run scripts and set
   * mocks. In a throw-away browser with no rule on tools the default is `act`, and without `allowSites` it is `debug` on
   * this machine's own sites. Otherwise it is `none`.
   */
  pageAccess?: (typeof PAGE_ACCESS_LEVELS)[number];
  /** The folders whose files an agent may give to a page. */
  uploadFolders?: readonly string[];
}

/** What the user lets agents do: `PolicyOptions` after validation, with its patterns compiled. */
export interface Policy
  extends Omit<PolicyOptions, 'allowTools' | 'denyTools' | 'pageAccess' | keyof UrlPolicy>,
    UrlPolicy {
  /** `debug` is `act` here, with `debugSites`. */
  pageAccess?: 'none' | 'read' | 'act';
  allowTools?: readonly RegExp[];
  denyTools?: readonly RegExp[];
  denyBuiltIns?: readonly RegExp[];
}

/** Validates and compiles the user's policy. A rule that can't be understood is an error, and is never skipped. */
export function parsePolicy(options: PolicyOptions = {}): Policy {
  const {
    allowTools = [],
    denyTools = [],
    allowSites = [],
    allowSchemes = [],
    readOnly,
    confirm,
    acceptDialogs,
    submitForms,
    debuggingTools,
    pageAccess,
    uploadFolders = [],
    ...unknown
  } = options;
  const refuse = (fault: string): never => {
    throw new PagewireError('invalid_input', `The policy ${fault}.`);
  };
  const [unknownKey] = Object.keys(unknown);
  if (unknownKey)
    refuse(
      `has no "${unknownKey}". Use allowTools, denyTools, allowSites, allowSchemes, readOnly, confirm, acceptDialogs, submitForms, debuggingTools, pageAccess or uploadFolders`,
    );
  if (confirm !== undefined && !CONFIRM_MODES.includes(confirm))
    refuse(`can't confirm "${confirm}". Choose from ${CONFIRM_MODES.join(', ')}`);
  if (pageAccess !== undefined && !PAGE_ACCESS_LEVELS.includes(pageAccess))
    refuse(`has no page access "${pageAccess}". Choose from ${PAGE_ACCESS_LEVELS.join(', ')}`);
  for (const [name, list] of Object.entries({ allowTools, denyTools, allowSites, allowSchemes, uploadFolders })) {
    if (!Array.isArray(list) || list.some((each) => typeof each !== 'string' || !each.trim()))
      refuse(`needs an array of texts as ${name}, none of them empty`);
  }
  for (const [name, flag] of Object.entries({ acceptDialogs, submitForms, debuggingTools })) {
    if (flag !== undefined && typeof flag !== 'boolean') refuse(`needs true or false as ${name}`);
  }
  const schemes = allowSchemes.map((typed) => typed.trim().toLowerCase().replace(/:\/*$/, ''));
  const noScheme = schemes.find((scheme) => !/^[a-z][a-z\d+.-]*$/.test(scheme));
  if (noScheme !== undefined)
    refuse(`can't allow "${noScheme}", which is no scheme. Give each by itself, such as file`);
  return {
    allowTools: allowTools.map(compileNamePattern),
    denyTools: denyTools.map(compileNamePattern),
    denyBuiltIns: denyTools.filter(isBuiltInPattern).map(compileNamePattern),
    allowSites: allowSites.map(compileUrlPattern),
    allowSchemes: schemes,
    readOnly,
    confirm,
    acceptDialogs,
    submitForms,
    debuggingTools,
    pageAccess: pageAccess === 'debug' ? 'act' : pageAccess,
    debugSites: pageAccess === 'debug' ? 'all' : undefined,
    uploadFolders,
  };
}

/** Whether a --deny-tool pattern applies to built-in tools. It has to begin with their prefix, so `*_page` does not. */
export function isBuiltInPattern(typed: string): boolean {
  return typed.trim().toLowerCase().startsWith(BUILT_IN_PREFIX);
}

/** The `denied` error for a call that this command-line flag rules out. */
export function policyDeniedError(flag: string): PagewireError {
  if (flag === '--page-access' || flag === DEBUG_FLAG)
    return callDeniedError(`the user has not allowed it with ${flag}`);
  return callDeniedError(`the user has ruled it out with ${flag}`);
}

/** Whether the policy has any rule that can hide a page's tool from agents. */
export function policyHidesTools({ allowTools, denyTools, allowSites, readOnly }: Policy): boolean {
  return Boolean(allowTools?.length || denyTools?.length || allowSites?.length || readOnly);
}

/** The command-line flag that keeps agents from using this tool, or undefined if they may use it. */
export function findBlockingFlag(policy: Policy, target: CallTarget): string | undefined {
  const { tool, listedName, page, frame, builtIn, siteTool } = target;
  if (siteTool?.kind === 'saved' && policy.pageAccess !== 'act') return '--page-access';
  if (builtIn) {
    const isSiteAllowed = (page.kind === 'built-in' && !frame.url) || allowsSite(policy, frameAddress(frame));
    return findFlagBlockingBuiltIn(policy, builtIn) ?? (isSiteAllowed ? undefined : '--allow-site');
  }
  const isNamedBy = (pattern: RegExp): boolean => pattern.test(tool.name) || pattern.test(listedName);
  if (policy.denyTools?.some(isNamedBy)) return '--deny-tool';
  if (policy.allowTools?.length && !policy.allowTools.some(isNamedBy)) return '--allow-tool';
  if (page.kind !== 'built-in' && !allowsSite(policy, frameAddress(frame))) return '--allow-site';
  if (policy.readOnly && (!tool.annotations?.readOnlyHint || isConsequential(tool))) return '--read-only';
  return undefined;
}

/** The command-line flag that keeps agents from using this built-in tool on any site, or undefined if none does. */
export function findFlagBlockingBuiltIn(policy: Policy, rule: BuiltInRule): string | undefined {
  const { needs, needsDebug, deniedWith = [] } = rule;
  const isDenied = ({ name }: { name: string }): unknown => policy.denyBuiltIns?.some((pattern) => pattern.test(name));
  if (isDenied(rule) || deniedWith.some(isDenied)) return '--deny-tool';
  if (policy.readOnly && needs === 'act') return '--read-only';
  if (needsDebug && !policy.debugSites) return DEBUG_FLAG;
  return !needs || policy.pageAccess === 'act' || policy.pageAccess === needs ? undefined : '--page-access';
}

/** Whether the policy has a rule on tools, which an agent could get around by clicking in the page. */
export function policyRestrictsTools({ allowTools, denyTools, readOnly, confirm = 'never' }: Policy): boolean {
  return Boolean(allowTools?.length || denyTools?.length || readOnly) || confirm !== 'never';
}

/**
 * Whether a tool is left out of lists because it is for debugging and its site is not local. It can still be called.
 */
export function isHiddenDebuggingTool({ debuggingTools }: Policy, { tool, frame: { origin } }: CallTarget): boolean {
  // A program's own tools have no origin.
  const isLocal = (): boolean => !origin || origin.startsWith('file:') || isLoopbackOrigin(origin);
  return Boolean(tool.annotations?.debugging) && !debuggingTools && !isLocal();
}

/**
 * Whether a call of this tool needs a person's approval under this --confirm mode. Where `destructiveHint` may have been
 * lost it counts as set, unless the page marks the tool as read-only.
 */
export function needsConsent(confirm: Policy['confirm'], tool: Tool): boolean {
  if (confirm !== 'consequential') return confirm === 'always';
  return isConsequential(tool) || Boolean(tool.hintsLost && !tool.annotations?.readOnlyHint);
}

/** Whether any rule goes by the `destructiveHint` that the browser's registry drops. */
export function needsHints({ confirm, readOnly }: Policy): boolean {
  return confirm === 'consequential' || Boolean(readOnly);
}

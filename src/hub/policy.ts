import type { Tool } from '../core/tool.js';
import type { Frame, PlacedTool } from './directory.js';

export const CONFIRM_MODES = ['never', 'consequential', 'always'] as const;

/** What the user lets agents do. An empty or absent list sets no rule. */
export interface Policy {
  allowTools?: readonly RegExp[];
  denyTools?: readonly RegExp[];
  allowSites?: readonly RegExp[];
  readOnly?: boolean;
  confirm?: (typeof CONFIRM_MODES)[number];
}

export function hidesAnything({ allowTools, denyTools, allowSites, readOnly }: Policy): boolean {
  return Boolean(allowTools?.length || denyTools?.length || allowSites?.length || readOnly);
}

/** The flag that keeps a tool from agents, if one does. */
export function ruleAgainst(policy: Policy, { tool, listedName, page, frame }: PlacedTool): string | undefined {
  const isNamedBy = (pattern: RegExp): boolean => pattern.test(tool.name) || pattern.test(listedName);
  if (policy.denyTools?.some(isNamedBy)) return '--deny-tool';
  if (policy.allowTools?.length && !policy.allowTools.some(isNamedBy)) return '--allow-tool';
  if (page.kind !== 'built-in' && !allowsSite(policy, addressOf(frame))) return '--allow-site';
  if (policy.readOnly && (!tool.annotations?.readOnlyHint || isConsequential(tool))) return '--read-only';
  return undefined;
}

/** Only a pattern that begins like a built-in tool's name denies one, so that `*_page` is about pages' tools alone. */
export function deniesBuiltIn({ denyTools }: Policy, name: string): boolean {
  return Boolean(denyTools?.some((pattern) => /^\^webmcp_/i.test(pattern.source) && pattern.test(name)));
}

export function allowsSite({ allowSites }: Policy, url: string): boolean {
  return !allowSites?.length || allowSites.some((pattern) => pattern.test(url));
}

export function needsConsent({ confirm }: Policy, tool: Tool): boolean {
  return confirm === 'always' || (confirm === 'consequential' && isConsequential(tool));
}

export function isConsequential({ annotations }: Tool): boolean {
  return Boolean(annotations?.consequentialHint || annotations?.destructiveHint);
}

/** A srcdoc or blob document has no address of its own, so its origin stands for it. */
function addressOf({ url, origin }: Frame): string {
  return /^(https?|file):/.test(url) ? url : `${origin}/`;
}

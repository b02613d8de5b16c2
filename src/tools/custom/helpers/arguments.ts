// Reading what a tool gave a helper. Null counts as left out.

import type { Selector } from '../../../automation/locators/selectors.js';
import { isObject, type JsonObject } from '../../../util/json.js';

export function textOf(given: unknown, name: string): string {
  if (typeof given === 'string') return given;
  throw new Error(`${name} must be a string.`);
}

export function numberOf(given: unknown, name: string): number {
  if (typeof given === 'number' && Number.isFinite(given)) return given;
  throw new Error(`${name} must be a finite number.`);
}

export function countOf(given: unknown, name: string, most = Number.MAX_SAFE_INTEGER): number {
  if (typeof given !== 'number' || !Number.isInteger(given) || given < 1)
    throw new Error(`${name} must be a positive integer.`);
  if (given > most) throw new Error(`${name} is over the limit of ${most}.`);
  return given;
}

export function flagOf(given: unknown, name: string): boolean {
  if (typeof given === 'boolean') return given;
  throw new Error(`${name} must be true or false.`);
}

/** Takes seconds. */
export function msOf(given: unknown, name = 'timeoutSec'): number {
  if (numberOf(given, name) >= 0) return 1000 * (given as number);
  throw new Error(`${name} must not be negative.`);
}

export function oneOf<Word extends string>(given: unknown, name: string, words: readonly Word[]): Word {
  if (words.includes(given as Word)) return given as Word;
  throw new Error(`${name} must be one of ${words.join(', ')}.`);
}

export function objectOf(given: unknown, name: string): JsonObject {
  if (given === undefined || given === null) return {};
  if (isObject(given)) return given;
  throw new Error(`${name} must be an object.`);
}

export function listOf(given: unknown, name: string): unknown[] {
  if (given === undefined || given === null) return [];
  if (Array.isArray(given)) return given;
  throw new Error(`${name} must be an array.`);
}

export function optionsOf<Name extends string>(given: unknown, names: Name[]): Partial<Record<Name, unknown>> {
  const options = objectOf(given, 'options');
  const unknown = Object.keys(options).find((name) => !names.includes(name as Name));
  if (unknown !== undefined) throw new Error(`unknown option: ${unknown}. It takes ${names.join(', ')}.`);
  return options as Partial<Record<Name, unknown>>;
}

export function selectorOf(given: unknown): Selector {
  if (typeof given === 'string' && given) return given;
  if (isObject(given) && 'backendNodeId' in given) return countOf(given.backendNodeId, 'backendNodeId');
  throw new Error('The target must be a CSS selector, or a node with a backendNodeId.');
}

export function targetIdOf(given: unknown): string {
  return textOf(isObject(given) ? given.targetId : given, 'targetId');
}

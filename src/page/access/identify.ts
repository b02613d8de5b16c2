// From an element to a target that finds it again in another document.
import type { Identity } from '../../core/access.js';
import { MAX_TARGET_LENGTH } from '../../core/limits.js';
import { type NamedTarget, writeTarget } from '../../core/target.js';
import { isSecret } from './controls.js';
import { controlOf, lookFor, walk } from './find.js';
import type { Block } from './pieces.js';
import { areInSeries, byMerit, hasPhrase, leadOfRow, phrasesAround } from './surroundings.js';

export function identify(element: Element): Identity | undefined {
  let own: Block | undefined;
  walk((block) => {
    // A label stands in for a field that is not drawn.
    const [first] = block.pieces;
    if ((first?.kind === 'control' ? first : block).element === element) own ??= block;
  });
  if (!own) return undefined;
  const { role, name } = controlOf(own, MAX_TARGET_LENGTH);
  const target = apartFromNamesakes({ role, name }, element);
  const field = (element instanceof HTMLLabelElement && element.control) || element;
  return target && { target: writeTarget(target), isSecret: isSecret(field) };
}

function apartFromNamesakes(named: NamedTarget, element: Element): NamedTarget | undefined {
  const { matches } = lookFor(writeTarget(named), 'any');
  const index = matches.findIndex(({ control }) => control.element === element);
  const phrases = phrasesAround(matches);
  const [match, own] = [matches[index], phrases[index]];
  if (!match || !own) return undefined;
  const isAlone = matches.length === 1;
  const isOnlyHere = (text: string): boolean =>
    phrases.every((each) => each === own || hasPhrase(each, text) !== 'whole');
  // The only row of a list is one of a series too, and another may have taken its place next time.
  const ofRow = isAlone && byMerit(leadOfRow(match), true).find((text) => hasPhrase(own, text));
  if (ofRow) return { ...named, in: ofRow };
  const text = byMerit(own, Boolean(areInSeries(matches)[index])).find(isOnlyHere);
  // An element without a name has nothing but its surroundings to go by.
  if (text) return { ...named, [isAlone && named.name ? 'near' : 'in']: text };
  return isAlone ? named : { ...named, place: [index + 1, matches.length] };
}

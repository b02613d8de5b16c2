// Reads the role and states of custom elements from the accessibility tree. That is slow, and so is used only where the
// page has kept no reference to an element's `ElementInternals`, whose values then can't change any more.
import type { Protocol } from 'devtools-protocol';
import type { AriaValues } from '../../../../core/inspection.js';
import type { InspectedWorld } from './inspected-world.js';

const STATES = /^(checked|pressed|selected|expanded|level|valuetext)$/;

/** Looks up the custom elements whose `ElementInternals` were not found, and tells the script their values. */
export async function readUnmatchedElements(world: InspectedWorld): Promise<void> {
  // The first round has one element of each name, and the second has more of those that have a role.
  for (let round = 0; round < 2; round++) {
    const elements = await world.getNodes('takeUnmatchedElements');
    if (!elements.length) return;
    const values = elements.map(async ({ backendNodeId }) => {
      const command = { backendNodeId, fetchRelatives: false };
      const node = (await world.session.sendMayFail('Accessibility.getPartialAXTree', command))?.nodes[0];
      return node && !node.ignored ? ariaValuesOf(node) : null;
    });
    await world.call('setAriaValues', await Promise.all(values));
  }
}

function ariaValuesOf({ role, name, properties = [] }: Protocol.Accessibility.AXNode): AriaValues {
  if (role?.type !== 'role' || /^(generic|none)$/.test(role.value)) return {};
  const label = name?.sources?.find(({ attribute }) => attribute === 'aria-label')?.value?.value;
  const states = properties.filter(({ name }) => STATES.test(name)).map(({ name, value }) => [name, `${value.value}`]);
  return { role: role.value === 'image' ? 'img' : role.value, ...(label && { label }), ...Object.fromEntries(states) };
}

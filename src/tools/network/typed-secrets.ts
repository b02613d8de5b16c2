// Remembers what steps have typed into password fields. A site may send that under any name, such as `p`.
import type { Automation } from '../../core/automation.js';
import type { Hub } from '../../hub/hub.js';
import { SecretMask } from '../../util/secret-mask.js';

const masks = new WeakMap<Hub, SecretMask>();

/** The mask for the passwords that any client of this hub has typed. */
export function typedSecretsOf(hub: Hub): SecretMask {
  const mask = masks.get(hub) ?? new SecretMask();
  masks.set(hub, mask);
  return mask;
}

/** Wraps a tab's automation so that the text of a step is added to that mask, unless its field is known to be no password's. */
export function withTypedSecrets(automation: Automation, hub: Hub): Automation {
  return {
    ...automation,
    async act(step, next) {
      const report = await automation.act(step, next);
      const hasTyped = (step.do === 'fill' || step.do === 'type') && !report.isPassedOver;
      if (hasTyped && !report.typedNoSecret) typedSecretsOf(hub).add([step.value ?? ''], 'later');
      return report;
    },
  };
}

// What each call of the soak is, and when each fault strikes.
import { createHash } from 'node:crypto';

const SHARE_OF_BROWSER = { launched: 0.75, extension: 0.25 };
const EVEN_SHARES = { launched: 0.5, extension: 0.5 };

/**
 * A `steady` tab never navigates, a `restless` one reloads and replaces its frames, and a `doomed` one is closed again and
 * again. A `form` is worked by steps in one document, and a `replayed` form is loaded anew by each call of the saved tool.
 */
export const TABS = Object.keys(SHARE_OF_BROWSER)
  .flatMap((browser) => ['steady', 'restless', 'doomed', 'form', 'replayed'].map((role) => ({ browser, role })))
  .map((tab, number) => ({ ...tab, number }));

const FRAMED = { steady: 11, restless: 2, doomed: 7 };
const ALL = { ...FRAMED, form: 1, replayed: 1 };

/** By the name that the page counts a run under. `roles` has the weights of the tabs that get such calls. */
export const KINDS = {
  native: { words: 'A native tool', share: 0.4, roles: ALL },
  own: { words: "A tool of a site's own registry", share: 0.19, roles: FRAMED },
  near: { words: 'A tool of a same-site frame', share: 0.19, roles: FRAMED },
  far: { words: 'A tool of a cross-site frame', share: 0.19, roles: FRAMED },
  churn: { words: 'A tool that replaces the frames', share: 0.002, roles: { restless: 1 } },
  leave: { words: 'A tool that reloads its page', share: 0.002, roles: { restless: 1 } },
  pay: { words: 'A consequential tool', share: 0.02, roles: ALL, needsYes: true },
  act: { words: '`webmcp_act`', share: 0.003, roles: { form: 4, replayed: 1 }, needsYes: true, hasSteps: true },
  saved: { words: 'A saved tool', share: 0.003, roles: { replayed: 1 }, needsYes: true, hasSteps: true },
};

/**
 * So that a short run has every kind in both browsers. The rare kinds load pages or take steps, and cost the most, so one
 * that is raised to this number is shared evenly.
 */
const FEWEST_OF_A_KIND = 22;
const CALLS_PER_FAULT = 10_000;
const MOST_FAULTS = 100;

/** These free memory, so they end early and leave the rest of the run to show growth. */
const HARSH_FAULTS = ['renderers killed', 'browser killed', 'worker stopped'];
const HARSH_TENTHS = 3;

/** Makes a function from 16 random bits to one of the values. */
function weighted(...choices) {
  const total = choices.reduce((sum, [, weight]) => sum + weight, 0);
  return (bits) => {
    let rest = (bits / 2 ** 16) * total;
    for (const [value, weight] of choices) {
      rest -= weight;
      if (rest < 0) return value;
    }
  };
}

const waitMs = weighted([undefined, 14], [0, 3], [5, 2], [40, 1]);
const size = weighted([0, 199], [100_000, 1]);
const fails = weighted([false, 49], [true, 1]);
const cancelAfterMs = weighted([undefined, 47], [0, 1], [3, 1], [20, 1]);
const cancelStepsAfterMs = weighted([undefined, 47], [3, 1], [50, 1], [200, 1]);
const action = weighted(['accept', 8], ['decline', 1], ['cancel', 1]);
const DRAWS = 7;

/** The plan is kept as random bytes, 14 for each call. */
export function planOf({ calls, seed }) {
  const bytes = createHash('shake256', { outputLength: 2 * DRAWS * calls })
    .update(`${seed}`)
    .digest();
  const kindOf = weighted(
    ...Object.entries(KINDS).map(([kind, { share }]) => [kind, Math.max(share, FEWEST_OF_A_KIND / calls)]),
  );
  const tabFor = Object.fromEntries(
    Object.entries(KINDS).map(([kind, { share, roles }]) => {
      const shares = share * calls < FEWEST_OF_A_KIND ? EVEN_SHARES : SHARE_OF_BROWSER;
      return [kind, weighted(...TABS.map((tab) => [tab, shares[tab.browser] * (roles[tab.role] ?? 0)]))];
    }),
  );

  function callOf(id) {
    const draw = (place) => bytes.readUInt16LE(2 * (DRAWS * id + place));
    const kind = kindOf(draw(0));
    const { needsYes, hasSteps } = KINDS[kind];
    return {
      id,
      kind,
      tab: tabFor[kind](draw(1)),
      input: hasSteps
        ? { id, size: 0, fails: false }
        : { id, waitMs: waitMs(draw(2)), size: size(draw(3)), fails: fails(draw(4)) },
      cancelAfterMs: (hasSteps ? cancelStepsAfterMs : cancelAfterMs)(draw(5)),
      action: needsYes ? action(draw(6)) : undefined,
    };
  }

  const perTenth = Math.ceil(Math.min(calls / CALLS_PER_FAULT, MOST_FAULTS) / 10);
  const count = 10 * perTenth;
  const doomed = TABS.filter(({ role }) => role === 'doomed');
  const rounds = Array.from({ length: count }, (_, round) => {
    const tenth = Math.floor(round / perTenth) + 1;
    const isHarsh = tenth <= HARSH_TENTHS;
    const fault = isHarsh ? HARSH_FAULTS[round % HARSH_FAULTS.length] : 'tab closed';
    const browser = fault === 'worker stopped' ? 'extension' : 'launched';
    return {
      from: Math.floor((calls * round) / count),
      to: Math.floor((calls * (round + 1)) / count),
      fault,
      victims: isHarsh ? TABS.filter((tab) => tab.browser === browser) : [doomed[round % doomed.length]],
      tenth,
    };
  });
  return { calls, callOf, rounds };
}

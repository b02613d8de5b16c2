import axe from 'axe-core';

/** What axe-core finds within `selector` in the light and the dark scheme, a line each. Frames are left out. */
export async function findAccessibilityViolations(tab, selector = 'html') {
  if (!(await tab.evaluate(() => 'axe' in window))) await tab.evaluate(axe.source);
  // What a page sets by an element's size, it sets in the next frame that it draws.
  await tab.evaluate(() => document.hidden || new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
  const found = [];
  for (const value of ['light', 'dark']) {
    await tab.emulateMediaFeatures([
      { name: 'prefers-color-scheme', value },
      // A colour in mid-transition would fail the contrast check.
      { name: 'prefers-reduced-motion', value: 'reduce' },
    ]);
    const violations = await tab.evaluate(
      (within) =>
        window.axe.run(within, { iframes: false, resultTypes: ['violations'] }).then(({ violations }) => violations),
      selector,
    );
    for (const { id, nodes } of violations)
      found.push(...nodes.map(({ target, failureSummary }) => `${value}: ${id} at ${target}: ${failureSummary}`));
  }
  await tab.emulateMediaFeatures([]);
  return found;
}

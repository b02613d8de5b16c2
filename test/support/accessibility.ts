import axe from 'axe-core';

/** What axe-core finds within `selector` in the light and the dark scheme, a line each. Frames are left out. */
export async function findAccessibilityViolations(tab, selector = 'html') {
  await tab.evaluate(axe.source);
  const found = [];
  for (const value of ['light', 'dark']) {
    await tab.emulateMediaFeatures([
      { name: 'prefers-color-scheme', value },
      // A colour in mid-transition would fail the contrast check.
      { name: 'prefers-reduced-motion', value: 'reduce' },
    ]);
    const { violations } = await tab.evaluate((within) => window.axe.run(within, { iframes: false }), selector);
    for (const { id, nodes } of violations)
      found.push(...nodes.map(({ target, failureSummary }) => `${value}: ${id} at ${target}: ${failureSummary}`));
  }
  await tab.emulateMediaFeatures([]);
  return found;
}

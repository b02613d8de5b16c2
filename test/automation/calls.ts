export const TOOLS = ['webmcp_read_page', 'webmcp_act', 'webmcp_navigate', 'webmcp_screenshot', 'webmcp_read_console'];
/** The tools that need `--page-access debug`, each with arguments that change nothing. */
export const DEBUG_INPUTS = {
  webmcp_read_network: {},
  webmcp_evaluate: { script: '6 * 7' },
  webmcp_mock: { url: '*/unused', status: 500 },
};
export const DEBUG_TOOLS = Object.keys(DEBUG_INPUTS);

export const click = (target) => ({ do: 'click', target });

export const referenceOf = (reading, name) => new RegExp(`\\[(e\\d+) \\w+ "${name}"`).exec(reading)[1];

/** A page that keeps the method of each request for it. */
export function counted(site, html = '', origin = site.origin) {
  const requests = [];
  const url = site.page(({ method }, response) => {
    requests.push(method);
    response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' }).end(`<!doctype html>${html}`);
  }, origin);
  return { url, requests };
}

/** An address that answers once it is released, so that a test decides when a page goes on. */
export function held(site) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const url = site.page((_, response) => released.then(() => response.end()));
  // It asks a while after the page has loaded, since pagewire would wait for an earlier request.
  const script = (code) =>
    `<script>onload = () => setTimeout(() => fetch('${url}').then(() => { ${code} }), 600)</script>`;
  return { url, release, script };
}

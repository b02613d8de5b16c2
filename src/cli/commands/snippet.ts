import { readFileSync } from 'node:fs';
import { PagewireError } from '../../core/errors.js';
import { packageFilePath } from '../../util/node/package-file.js';
import { EXIT_CODES } from '../exit.js';
import { print } from '../terminal.js';

/** The flags of `pagewire snippet`. */
export interface SnippetFlags {
  port: number;
  inline?: boolean;
}

/** A browser decodes a `javascript:` URL before it runs it. */
const bookmarklet = (code: string): string => `javascript:${encodeURI(`void(()=>{${code}})()`).replaceAll('#', '%23')}`;

/** Runs `pagewire snippet`, which prints a script tag and a bookmarklet for the relay. Returns the exit code. */
export function snippet({ port, inline }: SnippetFlags): number {
  if (!port) throw new PagewireError('invalid_input', 'Give --port the number that the relay printed, not 0.');
  if (inline) {
    const library = readFileSync(packageFilePath('dist/pagewire.page.js'), 'utf8');
    // The library reads its settings from its script element, which a bookmarklet lacks.
    const settings = `Object.defineProperty(document,'currentScript',{value:{dataset:{relayPort:'${port}'}},configurable:true})`;
    print(bookmarklet(`${settings};try{${library}}finally{delete document.currentScript}`));
    return EXIT_CODES.ok;
  }
  const url = `http://127.0.0.1:${port}/pagewire.page.js`;
  const failure = 'pagewire did not load. Start it with --relay, or try: pagewire snippet --inline';
  const loader = [
    "const script=document.createElement('script')",
    `script.src='${url}'`,
    `script.dataset.relayPort=${port}`,
    `script.onerror=()=>alert('${failure}')`,
    'document.documentElement.append(script)',
  ];
  print(`1. Start pagewire for the site:

pagewire mcp --relay --port ${port} --allow-origin https://example.com

2. On a site that you develop, put this before its own scripts:

<script src="${url}" data-relay-port="${port}"></script>

   On any other site, save this as a bookmark and click it there:

${bookmarklet(loader.join(';'))}`);
  return EXIT_CODES.ok;
}

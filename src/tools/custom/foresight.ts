import { logIgnored } from '../../util/ignore.js';
import { compileUrlPatterns, type UrlMatcher } from './url-patterns.js';

const KEY = 'url_patterns';
/** Strings with nothing to work out in them, in an array that is the member's whole value. */
const LITERAL_ARRAY = /["']?\s*:\s*\[((?:\s*(?:"[^"\\\n]*"|'[^'\\\n]*')\s*(?:,|(?=\])))+)\s*\]\s*[,}]/y;
const STRING = /"[^"]*"|'[^']*'/g;
const ANY_SITE = compileUrlPatterns(['*://*/*']);

/** The pages that a file's tools may be for, as far as its text shows without running it. */
export function foresee(source: string): UrlMatcher {
  const patterns: string[] = [];
  try {
    for (let at = source.indexOf(KEY); at >= 0; at = source.indexOf(KEY, at + 1)) {
      LITERAL_ARRAY.lastIndex = at + KEY.length;
      const strings = LITERAL_ARRAY.exec(source)?.[1]?.match(STRING);
      if (!strings) return ANY_SITE;
      patterns.push(...strings.map((quoted) => quoted.slice(1, -1)));
    }
    return patterns.length ? compileUrlPatterns(patterns) : ANY_SITE;
  } catch (error) {
    // Evaluating the file names the fault.
    logIgnored(error);
    return ANY_SITE;
  }
}

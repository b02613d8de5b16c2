import { messageOf } from '../../core/errors.js';
import type { JsonObject } from '../../core/tool.js';
import type { Engine } from './engine.js';

/** The old address arrives through the environment, so it is never part of the code. */
const MOVE_IN = `<?php
require '/wordpress/wp-load.php';
$old = getenv('OLD_URL');
if (!$old) {
  $old = $wpdb->get_var("SELECT option_value FROM $wpdb->options WHERE option_name = 'siteurl'");
  // Without a structure there is no /wp-json/.
  if (!get_option('permalink_structure')) $wp_rewrite->set_permalink_structure('/%postname%/');
  // The editors' welcome guides load their pictures from the internet.
  $seen = ['welcomeGuide' => false];
  add_user_meta(1, $wpdb->prefix . 'persisted_preferences', ['core/edit-post' => $seen, 'core/edit-site' => $seen], true);
}
$replace = fn($table, $column, $from, $to) => $wpdb->query($wpdb->prepare(
  "UPDATE $table SET $column = REPLACE($column, %s, %s) WHERE INSTR($column, %s) > 0", $from, $to, $from));
if ($old && $old !== WP_HOME) $replace($wpdb->posts, 'post_content', $old, WP_HOME);
// Serialized values hold their length, so only the part of the address that always has the same length can change.
[$from, $to] = [basename($old), basename(WP_HOME)];
if (str_starts_with($from, 'scope:') && strlen($from) === strlen($to)) {
  $replace($wpdb->options, 'option_value', $from, $to);
  $replace($wpdb->postmeta, 'meta_value', $from, $to);
}`;

export interface Preparation {
  /** Where an imported site was. */
  oldUrl?: string;
  blueprint?: JsonObject;
}

/** Starts a new site. It rejects if PHP can't start, and resolves to what went wrong with the Blueprint. */
export async function prepareSite(
  engine: Engine,
  { oldUrl = '', blueprint }: Preparation,
  onProgress: (caption: string) => void,
): Promise<string | undefined> {
  await engine.do('fileExists', '/');
  onProgress('Starting WordPress');
  // An imported site with a broken plugin is still worth opening.
  await engine.do('run', { code: MOVE_IN, env: { OLD_URL: oldUrl } }).catch(() => {});
  if (!blueprint) return undefined;
  onProgress('Running the Blueprint');
  return engine.do('blueprint', blueprint).then(
    () => undefined,
    (cause) => `The Blueprint failed. ${messageOf(cause).slice(0, 2000)}`,
  );
}

<?php
/**
 * Plugin Name: pagewire WebMCP
 * Description: Gives every page of the site and of wp-admin a document.modelContext, so that plugins can offer tools to agents.
 * Requires at least: 5.7
 * Requires PHP: 7.0
 * License: MIT
 */

defined( 'ABSPATH' ) || exit;

// It may be there twice: as a must-use plugin, and as an ordinary one.
if ( ! function_exists( 'pagewire_webmcp_print' ) ) {
	function pagewire_webmcp_print() {
		static $is_printed = false;
		if ( $is_printed ) {
			return;
		}
		$is_printed = true;
		$script     = <<<'PAGEWIRE_SCRIPT'
/* script.ts */
PAGEWIRE_SCRIPT;
		wp_print_inline_script_tag(
			$script,
			array(
				'id'                  => 'pagewire-webmcp',
				'data-allow-insecure' => defined( 'PAGEWIRE_ALLOW_INSECURE' ) && PAGEWIRE_ALLOW_INSECURE,
			)
		);
	}

	// wp-admin prints scripts before admin_head, and admin_enqueue_scripts is the first hook within its <head>.
	foreach ( array( 'wp_head', 'admin_enqueue_scripts', 'admin_head' ) as $pagewire_hook ) {
		add_action( $pagewire_hook, 'pagewire_webmcp_print', PHP_INT_MIN );
	}
}

<?php
/**
 * Plugin Name: pagewire WebMCP
 * Description: Gives every page of the site and of wp-admin a document.modelContext, so that plugins can offer tools to agents, and offers the site's abilities there.
 * Requires at least: 5.7
 * Requires PHP: 7.0
 * License: MIT
 */

defined( 'ABSPATH' ) || exit;

// The plugin may be loaded twice: as a must-use plugin, and as an ordinary one.
if ( ! function_exists( 'pagewire_webmcp_print' ) ) {
	function pagewire_webmcp_script() {
		return <<<'PAGEWIRE_SCRIPT'
/* script.ts */
PAGEWIRE_SCRIPT;
	}

	// The plugin is one file, so it serves its script itself. The address changes with the script.
	if ( isset( $_GET['pagewire-webmcp'] ) ) {
		header( 'Content-Type: text/javascript; charset=utf-8' );
		header( 'Cache-Control: public, max-age=31536000, immutable' );
		echo pagewire_webmcp_script();
		exit;
	}

	/** The abilities that WordPress's REST API would list to this visitor. */
	function pagewire_webmcp_abilities() {
		$listed = array();
		foreach ( function_exists( 'wp_get_abilities' ) && current_user_can( 'read' ) ? wp_get_abilities() : array() as $ability ) {
			if ( $ability->get_meta_item( 'show_in_rest' ) ) {
				$listed[] = array(
					'name'        => $ability->get_name(),
					'label'       => $ability->get_label(),
					'description' => $ability->get_description(),
					'input'       => pagewire_webmcp_schema( $ability->get_input_schema() ),
					'output'      => pagewire_webmcp_schema( $ability->get_output_schema() ),
					'annotations' => $ability->get_meta_item( 'annotations' ),
				);
			}
		}
		return apply_filters( 'pagewire_webmcp_abilities', $listed );
	}

	/** Removes server-only parts of a schema, such as callbacks, in the WordPress releases that can. */
	function pagewire_webmcp_schema( $schema ) {
		return function_exists( 'wp_prepare_json_schema_for_client' ) ? wp_prepare_json_schema_for_client( $schema ) : $schema;
	}

	function pagewire_webmcp_print() {
		static $is_printed = false;
		if ( $is_printed ) {
			return;
		}
		$is_printed = true;
		$url        = add_query_arg( 'pagewire-webmcp', md5( pagewire_webmcp_script() ), site_url( 'index.php', 'relative' ) );
		$abilities  = pagewire_webmcp_abilities();
		$offer      = $abilities ? array(
			'url'       => rest_url( 'pagewire/v1/run' ),
			'nonce'     => wp_create_nonce( 'wp_rest' ),
			'abilities' => $abilities,
		) : false;
		wp_print_script_tag(
			array(
				'id'                  => 'pagewire-webmcp',
				'src'                 => apply_filters( 'pagewire_webmcp_script_url', $url ),
				'data-allow-insecure' => defined( 'PAGEWIRE_ALLOW_INSECURE' ) && PAGEWIRE_ALLOW_INSECURE,
				// An attribute's escaping leaves alone what looks like an entity, so no ampersand may reach it.
				'data-abilities'      => $offer ? wp_json_encode( $offer, JSON_HEX_AMP | JSON_UNESCAPED_SLASHES ) : false,
			)
		);
	}

	/**
	 * Runs an ability through WordPress's own route, which does every check. That route takes a read-only ability's
	 * input from the query string, which would turn numbers into text and limit its size, so this one passes the JSON
	 * on.
	 */
	function pagewire_webmcp_run( $request ) {
		$name    = $request['name'];
		$ability = wp_has_ability( $name ) ? wp_get_ability( $name ) : null;
		$hints   = $ability ? $ability->get_meta_item( 'annotations' ) : array();
		$method  = empty( $hints['destructive'] ) || empty( $hints['idempotent'] ) ? 'POST' : 'DELETE';
		$input   = array( 'input' => $request->get_json_params()['input'] ?? null );
		$inner   = new WP_REST_Request( empty( $hints['readonly'] ) ? $method : 'GET', "/wp-abilities/v1/abilities/$name/run" );
		$inner->set_query_params( $input );
		$inner->set_header( 'Content-Type', 'application/json' );
		$inner->set_body( wp_json_encode( $input, JSON_PRESERVE_ZERO_FRACTION ) );
		return rest_do_request( $inner );
	}

	add_action( 'rest_api_init', function () {
		if ( ! function_exists( 'wp_get_abilities' ) ) {
			return;
		}
		register_rest_route( 'pagewire/v1', '/run', array(
			'methods'             => 'POST',
			'callback'            => 'pagewire_webmcp_run',
			'permission_callback' => 'is_user_logged_in',
			'args'                => array( 'name' => array( 'type' => 'string', 'pattern' => '^[a-zA-Z0-9/-]+$', 'required' => true ) ),
		) );
	} );

	// wp-admin prints scripts before admin_head, and admin_enqueue_scripts is the first hook within its <head>.
	foreach ( array( 'wp_head', 'admin_enqueue_scripts', 'admin_head' ) as $pagewire_hook ) {
		add_action( $pagewire_hook, 'pagewire_webmcp_print', PHP_INT_MIN );
	}
}

<?php
// Logs in the person in the frame, and authenticates the agent's requests. sites/web-server.ts sets the header for
// both.

function pagewire_playground_admin() {
	$user = get_user_by( 'login', defined( 'PLAYGROUND_AUTO_LOGIN_AS_USER' ) ? PLAYGROUND_AUTO_LOGIN_AS_USER : 'admin' );
	return $user ? $user : current( get_users( array( 'role' => 'administrator', 'number' => 1 ) ) );
}

// The runtime turns error logging off for a site that has no log file.
ini_set( 'log_errors', '1' );

// Output is buffered, as on most hosts. Otherwise a plugin that prints a warning as it loads would break every redirect
// and cookie, the login's too.
if ( ! empty( $_SERVER['REQUEST_URI'] ) ) {
	ob_start( null, 1 << 20 );
}

// The WebMCP script comes from a static file, which saves a run of PHP for each page.
add_filter( 'pagewire_webmcp_script_url', function () {
	return '/playground/webmcp.js';
} );

$pagewire_auth_mode = $_SERVER['HTTP_X_PAGEWIRE_ERRAND'] ?? '';

if ( 'log-in' === $pagewire_auth_mode ) {
	add_action( 'init', function () {
		$admin = is_user_logged_in() ? false : pagewire_playground_admin();
		if ( $admin ) {
			wp_set_auth_cookie( $admin->ID, true );
		}
		// Keeps the runtime from logging in again someone who has logged out.
		setcookie( 'playground_auto_login_already_happened', '1' );
		header( 'X-Pagewire-Errand: done' );
		exit;
	}, 0 );
}

// The agent shares the person's session while that is an admin's, so that a nonce from the frame is valid for it too.
// Otherwise it gets a session of its own, whose cookies never reach the frame.
if ( 'as-admin' === $pagewire_auth_mode ) {
	add_action( 'plugins_loaded', function () {
		$admin = pagewire_playground_admin();
		$id    = wp_validate_auth_cookie( '', 'logged_in' );
		if ( ! $admin || $id === $admin->ID || ( $id && user_can( $id, 'manage_options' ) ) ) {
			return;
		}
		$token    = 'pagewire-agent';
		$until    = time() + YEAR_IN_SECONDS;
		$sessions = WP_Session_Tokens::get_instance( $admin->ID );
		if ( ! $sessions->verify( $token ) ) {
			$sessions->update( $token, array( 'expiration' => $until, 'login' => time() ) );
		}
		foreach ( array( 'logged_in' => LOGGED_IN_COOKIE, 'auth' => AUTH_COOKIE, 'secure_auth' => SECURE_AUTH_COOKIE ) as $scheme => $name ) {
			$_COOKIE[ $name ] = wp_generate_auth_cookie( $admin->ID, $until, $scheme, $token );
		}
	}, PHP_INT_MIN );
	add_action( 'init', function () {
		$_SERVER['HTTP_X_WP_NONCE'] ??= wp_create_nonce( 'wp_rest' );
	}, PHP_INT_MIN );
	// The agent already has the abilities as tools, so listing them in the HTML would only cost it tokens.
	add_filter( 'pagewire_webmcp_abilities', '__return_empty_array' );
}

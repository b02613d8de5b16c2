<?php
/**
 * Plugin Name: Playground settings
 * Description: Fits WordPress to a browser tab. It is not part of a site's files.
 * License: MIT
 */

// PHP has no network here, and WordPress would wait for one.
add_filter( 'pre_http_request', function ( $answer ) {
	return false === $answer ? new WP_Error( 'http_request_failed', 'PHP has no network in the playground.' ) : $answer;
}, PHP_INT_MAX );
remove_action( 'admin_init', '_maybe_update_core' );
remove_action( 'admin_init', '_maybe_update_plugins' );
remove_action( 'admin_init', '_maybe_update_themes' );
foreach ( array( 'load-plugins.php', 'load-themes.php', 'load-update.php', 'load-update-core.php' ) as $pagewire_hook ) {
	remove_action( $pagewire_hook, 'wp_update_plugins' );
	remove_action( $pagewire_hook, 'wp_update_themes' );
}
add_filter( 'pre_option_show_avatars', '__return_zero' );

// The default sender is at the site's host, and PHPMailer refuses one at localhost.
add_filter( 'wp_mail_from', function ( $from ) {
	return preg_replace( '/@localhost$/', '@127.0.0.1', $from );
}, 0 );

// Errors belong in the "errors" of playground_execute_php, unless the site keeps a log of its own.
ini_set( 'log_errors', '1' );

// The tab that runs the site asks for this to log the admin in, and to get the REST API's nonce.
add_action( 'muplugins_loaded', function () {
	$errand = $_SERVER['HTTP_X_PAGEWIRE_ERRAND'] ?? '';
	if ( ! $errand ) {
		return;
	}
	add_action( 'init', function () use ( $errand ) {
		if ( 'log-in' === $errand && ! is_user_logged_in() ) {
			$user = get_user_by( 'login', defined( 'PLAYGROUND_AUTO_LOGIN_AS_USER' ) ? PLAYGROUND_AUTO_LOGIN_AS_USER : 'admin' );
			$user = $user ? $user : current( get_users( array( 'role' => 'administrator', 'number' => 1 ) ) );
			if ( $user ) {
				wp_set_auth_cookie( $user->ID, true );
			}
			// Keeps the runtime from logging in again someone who has logged out.
			setcookie( 'playground_auto_login_already_happened', '1' );
		}
		header( 'X-Pagewire-Nonce: ' . wp_create_nonce( 'wp_rest' ) );
		exit;
	}, 0 );
}, 1 );

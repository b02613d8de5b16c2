<?php
// Fits WordPress to a PHP that has no network. It is loaded as a must-use plugin, and is no part of a site's files.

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

function pagewire_playground_advice( $button ) {
	return "The playground has no network, so WordPress.org is out of reach. Upload a zip with “{$button}”.";
}
add_filter( 'plugins_api', function ( $answer ) {
	return false === $answer ? new WP_Error( 'plugins_api_failed', pagewire_playground_advice( 'Upload Plugin' ) ) : $answer;
}, PHP_INT_MAX );
add_filter( 'themes_api', function ( $answer ) {
	return false === $answer ? new WP_Error( 'themes_api_failed', pagewire_playground_advice( 'Upload Theme' ) ) : $answer;
}, PHP_INT_MAX );
// The screen that installs themes shows one fixed message for any failure, so that message is replaced.
add_action( 'load-theme-install.php', function () {
	add_filter( 'gettext_default', function ( $translation, $text ) {
		$is_that_message = false !== strpos( $text, 'Something may be wrong with WordPress.org' );
		return $is_that_message ? pagewire_playground_advice( 'Upload Theme' ) : $translation;
	}, 10, 2 );
} );

// The file editors undo a change unless a loopback request to the site finds no fatal error. A site answers one request
// at a time, so the file's syntax is checked instead.
add_filter( 'pre_http_request', function ( $answer, $options, $url ) {
	parse_str( (string) wp_parse_url( $url, PHP_URL_QUERY ), $query );
	if ( ! isset( $query['wp_scrape_key'] ) ) {
		return $answer;
	}
	$verdict = true;
	try {
		token_get_all( wp_unslash( $_POST['newcontent'] ?? '' ), TOKEN_PARSE );
	} catch ( CompileError $error ) {
		$verdict = array( 'message' => $error->getMessage(), 'file' => $query['file'] ?? '', 'line' => $error->getLine() );
	}
	$key = $query['wp_scrape_key'];
	return array(
		'headers'  => array(),
		'body'     => "###### wp_scraping_result_start:$key ######" . wp_json_encode( $verdict ) . "###### wp_scraping_result_end:$key ######",
		'response' => array( 'code' => 200, 'message' => 'OK' ),
		'cookies'  => array(),
	);
}, 10, 3 );

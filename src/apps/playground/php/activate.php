<?php
// Activates a plugin or a theme as the admin would. The last line that it prints has the reason for a failure, as JSON.
define( 'WP_ADMIN', true );
require '/wordpress/wp-load.php';
require_once ABSPATH . 'wp-admin/includes/admin.php';

$pagewire_admin = pagewire_playground_admin();
wp_set_current_user( $pagewire_admin ? $pagewire_admin->ID : 0 );
if ( 'plugin' === getenv( 'KIND' ) ) {
	$pagewire_error = activate_plugin( getenv( 'SLUG' ) . '/' . getenv( 'MAIN' ) );
} else {
	$pagewire_error = wp_get_theme( getenv( 'SLUG' ) )->errors();
	$pagewire_error = $pagewire_error ? $pagewire_error : validate_theme_requirements( getenv( 'SLUG' ) );
	if ( ! is_wp_error( $pagewire_error ) ) {
		switch_theme( getenv( 'SLUG' ) );
	}
}
// A plugin that prints something, such as a warning, is active all the same.
$pagewire_is_refused = is_wp_error( $pagewire_error ) && 'unexpected_output' !== $pagewire_error->get_error_code();
echo "\npagewire:", wp_json_encode( $pagewire_is_refused ? html_entity_decode( wp_strip_all_tags( $pagewire_error->get_error_message() ) ) : '' ), "\n";

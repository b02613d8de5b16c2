<?php
// Settings that a newly installed WordPress needs in the playground.
require '/wordpress/wp-load.php';

// Without a permalink structure there is no /wp-json/.
if ( ! get_option( 'permalink_structure' ) ) {
	$wp_rewrite->set_permalink_structure( '/%postname%/' );
}
// The editors' welcome guides load their pictures from the internet.
$seen = array( 'welcomeGuide' => false );
add_user_meta( 1, $wpdb->prefix . 'persisted_preferences', array( 'core/edit-post' => $seen, 'core/edit-site' => $seen ), true );

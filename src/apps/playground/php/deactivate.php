<?php
// Turns one plugin off, or all. This way of starting WordPress loads no plugin and no theme, so a broken one can't stop it.
define( 'SHORTINIT', true );
require '/wordpress/wp-load.php';

$wanted = getenv( 'PLUGIN' );
$active = (array) maybe_unserialize( $wpdb->get_var( "SELECT option_value FROM $wpdb->options WHERE option_name = 'active_plugins'" ) );
$chosen = array_filter( $active, fn ( $file ) => ! $wanted || in_array( $wanted, array( $file, dirname( $file ), basename( $file, '.php' ) ), true ) );
$rest   = array_values( array_diff( $active, $chosen ) );
$wpdb->update( $wpdb->options, array( 'option_value' => serialize( $rest ) ), array( 'option_name' => 'active_plugins' ) );
echo "\npagewire:", json_encode( array( 'deactivated' => array_values( $chosen ), 'active' => $rest ) ), "\n";

<?php
// Reports two things to the shell that WordPress keeps to itself: database writes by plugins, and abilities'
// exceptions.

// A plugin may write to the database on a plain GET, which nothing in the request shows. Touching a file makes the
// write count as a user's change: see sites/classify-job.ts.
add_filter( 'query', function ( $sql ) {
	if ( ! preg_match( '/^\s*(INSERT|UPDATE|DELETE|REPLACE)\b/i', $sql ) || false !== strpos( $sql, '_transient_' ) ) {
		return $sql;
	}
	// Only the callers between this filter's hook and the next hook count: a theme that calls wp_head() wrote nothing.
	foreach ( array_slice( array_column( debug_backtrace( DEBUG_BACKTRACE_IGNORE_ARGS ), 'file' ), 1 ) as $caller ) {
		if ( 'class-wp-hook.php' === basename( $caller ) ) {
			break;
		}
		if ( preg_match( '#^/wordpress/wp-content/(mu-plugins|plugins|themes)/#', $caller ) ) {
			touch( '/pagewire-work' );
			unlink( '/pagewire-work' );
			break;
		}
	}
	return $sql;
} );

// WordPress catches what an ability throws, and passes on only its message.
add_filter( 'wp_register_ability_args', function ( $args ) {
	$execute = $args['execute_callback'] ?? null;
	if ( is_callable( $execute ) ) {
		$args['execute_callback'] = function ( ...$input ) use ( $execute ) {
			try {
				return $execute( ...$input );
			} catch ( Throwable $thrown ) {
				error_log( sprintf( 'PHP Exception:  %s in %s on line %d', $thrown->getMessage(), $thrown->getFile(), $thrown->getLine() ) );
				throw $thrown;
			}
		};
	}
	return $args;
}, PHP_INT_MAX );

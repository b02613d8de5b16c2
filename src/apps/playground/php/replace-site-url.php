<?php
// Replaces a site's old address with its new one, in its databases and in the text files of wp-content. It loads
// none of WordPress, so that a broken plugin can't stop it, and unserializes nothing.

const TEXT_FILE = '/\.(css|js|json|html?|xml|txt|php|svg|md)$/i';

function rows( PDO $database, string $sql, int $mode = PDO::FETCH_COLUMN ): array {
	return $database->query( $sql )->fetchAll( $mode );
}

function quoted( string $name ): string {
	return '"' . str_replace( '"', '""', $name ) . '"';
}

/** Each way in which an address is written down: as it is, in JSON within JSON, and in a URL's query. */
function spellings( string $url ): array {
	$all = array( rawurlencode( $url ), rawurlencode( rawurlencode( $url ) ), str_replace( '/', '%2F', $url ) );
	foreach ( array( 0, 1, 2, 3, 7, 15 ) as $backslashes ) {
		$all[] = str_replace( '/', str_repeat( '\\', $backslashes ) . '/', $url );
	}
	return $all;
}

/** Nothing where there is nothing to replace. */
function replacer( array $old_urls, string $new ): ?callable {
	$pairs = array();
	foreach ( array_diff( array_filter( $old_urls ), array( $new ) ) as $old ) {
		$forms = array( $old => $new, strstr( $old, '//' ) => strstr( $new, '//' ) );
		if ( 0 === strpos( basename( $old ), 'scope:' ) ) {
			$forms[ basename( $old ) ] = basename( $new );
		}
		foreach ( $forms as $from => $to ) {
			$pairs += array_combine( spellings( $from ), spellings( $to ) );
		}
	}
	unset( $pairs[''] );
	uksort( $pairs, fn ( $a, $b ) => strlen( $b ) - strlen( $a ) );
	// An address that only begins like the old one is another site's.
	$pattern = '~(?:' . implode( '|', array_map( fn ( $from ) => preg_quote( $from, '~' ), array_keys( $pairs ) ) ) . ')(?![a-zA-Z0-9_-]|[.:][a-zA-Z0-9])~';
	return $pairs ? fn ( string $text ) => preg_replace_callback( $pattern, fn ( $found ) => $pairs[ $found[0] ], $text ) : null;
}

/** A serialized string states its length, and may itself hold serialized ones. */
function rewritten( string $text, callable $replace ): string {
	if ( $replace( $text ) === $text ) {
		return $text;
	}
	[ $done, $from, $at ] = array( '', 0, 0 );
	while ( preg_match( '/(?<=^|[;{}])(?:s:(\d+):"|(C:\d+:"[^"]+"):(\d+):\{)/', $text, $head, PREG_OFFSET_CAPTURE, $at ) ) {
		$at     = $head[0][1] + strlen( $head[0][0] );
		$class  = $head[2][0] ?? '';
		$length = (int) $head[ $class ? 3 : 1 ][0];
		$close  = $class ? '}' : '";';
		if ( $length > strlen( $text ) || substr( $text, $at + $length, strlen( $close ) ) !== $close ) {
			continue;
		}
		$inner = rewritten( substr( $text, $at, $length ), $replace );
		$done .= $replace( substr( $text, $from, $head[0][1] - $from ) );
		$done .= ( $class ? $class . ':' . strlen( $inner ) . ':{' : 's:' . strlen( $inner ) . ':"' ) . $inner . $close;
		$from  = $at += $length + strlen( $close );
	}
	return $done . $replace( substr( $text, $from ) );
}

function move_database( PDO $database, callable $replace ): void {
	$database->beginTransaction();
	$plain_tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE 'CREATE TABLE%' AND sql NOT LIKE '%WITHOUT ROWID%'";
	foreach ( array_map( 'quoted', rows( $database, $plain_tables ) ) as $table ) {
		foreach ( array_map( 'quoted', array_column( rows( $database, "PRAGMA table_info($table)", PDO::FETCH_ASSOC ), 'name' ) ) as $column ) {
			$changes = array();
			foreach ( $database->query( "SELECT rowid, $column, typeof($column) FROM $table WHERE typeof($column) IN ('text', 'blob')", PDO::FETCH_NUM ) as [ $id, $value, $type ] ) {
				$moved = rewritten( $value, $replace );
				if ( $moved !== $value ) {
					$changes[] = array( "UPDATE OR IGNORE $table SET $column = CAST(? AS $type) WHERE rowid = ?", array( $moved, $id ) );
				}
			}
			foreach ( $changes as [ $sql, $values ] ) {
				$database->prepare( $sql )->execute( $values );
			}
		}
	}
	$database->commit();
	// The file's free pages still hold the old values.
	$database->exec( 'VACUUM' );
}

/** Lets the rest of this script write to a path, whose mode it then puts back. */
function unlock( string $path ): void {
	$mode = fileperms( $path ) & 0777;
	if ( ! ( $mode & 0200 ) ) {
		chmod( $path, $mode | 0200 );
		register_shutdown_function( 'chmod', $path, $mode );
	}
}

$content = new RecursiveDirectoryIterator( '/wordpress/wp-content', FilesystemIterator::SKIP_DOTS );
[ $databases, $text_files, $old_urls ] = array( array(), array(), array( getenv( 'OLD_URL' ) ) );
foreach ( new RecursiveIteratorIterator( $content, RecursiveIteratorIterator::LEAVES_ONLY, RecursiveIteratorIterator::CATCH_GET_CHILD ) as $path => $file ) {
	if ( $file->isLink() || ! $file->isReadable() ) {
		continue;
	}
	if ( preg_match( '#^/wordpress/wp-content/database/.*\.sqlite(\.php)?$#', $path ) ) {
		array_map( 'unlock', array( $path, dirname( $path ) ) );
		$databases[] = new PDO( "sqlite:$path", null, null, array( PDO::ATTR_ERRMODE => PDO::ERRMODE_EXCEPTION ) );
	} elseif ( getenv( 'OLD_URL' ) && preg_match( TEXT_FILE, $path ) ) {
		$text_files[] = $path;
	}
}
// An export names its address. Any other site's is in its options.
foreach ( getenv( 'OLD_URL' ) ? array() : $databases as $database ) {
	foreach ( rows( $database, "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%option_value%autoload%'" ) as $table ) {
		$old_urls = array_merge( $old_urls, rows( $database, 'SELECT rtrim(option_value, \'/\') FROM ' . quoted( $table ) . " WHERE option_name IN ('siteurl', 'home')" ) );
	}
}

$replace = replacer( $old_urls, getenv( 'NEW_URL' ) );
if ( $replace ) {
	foreach ( $databases as $database ) {
		move_database( $database, $replace );
	}
	foreach ( $text_files as $path ) {
		$text  = file_get_contents( $path );
		$moved = rewritten( $text, $replace );
		if ( $moved !== $text ) {
			unlock( $path );
			file_put_contents( $path, $moved );
		}
	}
}

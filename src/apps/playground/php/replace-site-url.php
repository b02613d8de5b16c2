<?php
// Replaces a site's old address with its new one, in its databases and in the text files of wp-content. It loads
// none of WordPress, so that a broken plugin can't stop it, and unserializes nothing.

const TEXT_FILE = '/\.(css|js|json|html?|xml|txt|php|svg|md)$/i';

function rows( PDO $database, string $sql, int $mode = PDO::FETCH_COLUMN ): array {
	return $database->query( $sql )->fetchAll( $mode );
}

function quote_identifier( string $name ): string {
	return '"' . str_replace( '"', '""', $name ) . '"';
}

/** Each encoding of a URL: plain, with slashes escaped as in nested JSON, and URL-encoded. */
function url_encodings( string $url ): array {
	$all = array( rawurlencode( $url ), rawurlencode( rawurlencode( $url ) ), str_replace( '/', '%2F', $url ) );
	foreach ( array( 0, 1, 2, 3, 7, 15 ) as $backslashes ) {
		$all[] = str_replace( '/', str_repeat( '\\', $backslashes ) . '/', $url );
	}
	return $all;
}

/** A function that replaces the old URLs in a text, or null if there are none to replace. */
function make_replacer( array $old_urls, string $new ): ?callable {
	$pairs = array();
	foreach ( array_diff( array_filter( $old_urls ), array( $new ) ) as $old ) {
		$forms = array( $old => $new, strstr( $old, '//' ) => strstr( $new, '//' ) );
		if ( 0 === strpos( basename( $old ), 'scope:' ) ) {
			$forms[ basename( $old ) ] = basename( $new );
		}
		foreach ( $forms as $from => $to ) {
			$pairs += array_combine( url_encodings( $from ), url_encodings( $to ) );
		}
	}
	unset( $pairs[''] );
	uksort( $pairs, fn ( $a, $b ) => strlen( $b ) - strlen( $a ) );
	// An address that only begins like the old one is another site's.
	$pattern = '~(?:' . implode( '|', array_map( fn ( $from ) => preg_quote( $from, '~' ), array_keys( $pairs ) ) ) . ')(?![a-zA-Z0-9_-]|[.:][a-zA-Z0-9])~';
	return $pairs ? fn ( string $text ) => preg_replace_callback( $pattern, fn ( $found ) => $pairs[ $found[0] ], $text ) : null;
}

/** Applies $replace to a text, and corrects the lengths of the serialized strings in it, which may be nested. */
function replace_in_serialized( string $text, callable $replace ): string {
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
		$inner = replace_in_serialized( substr( $text, $at, $length ), $replace );
		$done .= $replace( substr( $text, $from, $head[0][1] - $from ) );
		$done .= ( $class ? $class . ':' . strlen( $inner ) . ':{' : 's:' . strlen( $inner ) . ':"' ) . $inner . $close;
		$from  = $at += $length + strlen( $close );
	}
	return $done . $replace( substr( $text, $from ) );
}

function replace_in_database( PDO $database, callable $replace ): void {
	$database->beginTransaction();
	$plain_tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE 'CREATE TABLE%' AND sql NOT LIKE '%WITHOUT ROWID%'";
	foreach ( array_map( 'quote_identifier', rows( $database, $plain_tables ) ) as $table ) {
		foreach ( array_map( 'quote_identifier', array_column( rows( $database, "PRAGMA table_info($table)", PDO::FETCH_ASSOC ), 'name' ) ) as $column ) {
			$changes = array();
			foreach ( $database->query( "SELECT rowid, $column, typeof($column) FROM $table WHERE typeof($column) IN ('text', 'blob')", PDO::FETCH_NUM ) as [ $id, $value, $type ] ) {
				$replaced = replace_in_serialized( $value, $replace );
				if ( $replaced !== $value ) {
					$changes[] = array( "UPDATE OR IGNORE $table SET $column = CAST(? AS $type) WHERE rowid = ?", array( $replaced, $id ) );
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

/** Makes a path writable until this script ends, and then restores its mode. */
function make_writable( string $path ): void {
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
		array_map( 'make_writable', array( $path, dirname( $path ) ) );
		$databases[] = new PDO( "sqlite:$path", null, null, array( PDO::ATTR_ERRMODE => PDO::ERRMODE_EXCEPTION ) );
	} elseif ( getenv( 'OLD_URL' ) && preg_match( TEXT_FILE, $path ) ) {
		$text_files[] = $path;
	}
}
// An export's manifest names its old address. For any other site it is read from the options table.
foreach ( getenv( 'OLD_URL' ) ? array() : $databases as $database ) {
	foreach ( rows( $database, "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%option_value%autoload%'" ) as $table ) {
		$old_urls = array_merge( $old_urls, rows( $database, 'SELECT rtrim(option_value, \'/\') FROM ' . quote_identifier( $table ) . " WHERE option_name IN ('siteurl', 'home')" ) );
	}
}

$replace = make_replacer( $old_urls, getenv( 'NEW_URL' ) );
if ( $replace ) {
	foreach ( $databases as $database ) {
		replace_in_database( $database, $replace );
	}
	foreach ( $text_files as $path ) {
		$text  = file_get_contents( $path );
		$replaced = replace_in_serialized( $text, $replace );
		if ( $replaced !== $text ) {
			make_writable( $path );
			file_put_contents( $path, $replaced );
		}
	}
}

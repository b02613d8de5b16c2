/** The bundler brings a PHP file in as text. */
declare module '*.php' {
  const text: string;
  export default text;
}

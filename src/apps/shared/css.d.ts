/** The bundler brings a style sheet in as text. */
declare module '*.css' {
  const text: string;
  export default text;
}

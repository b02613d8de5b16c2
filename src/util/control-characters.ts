/** Control characters and the marks that reorder text. Tabs and line ends are harmless. */
const UNSAFE = /\r(?!\n)|[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Escapes control and bidirectional characters, so that untrusted text is safe to print. JSON keeps its value. */
export function escapeControlCharacters(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

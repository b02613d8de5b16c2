// Whether an argument's name says that its value is a secret.

const SECRET_WORD =
  /(password|passwd|passphrase|passcode|passwort|kennwort|contraseña)s?\b|\b(pass (word|phrase|code)|pwd?|secrets?|credentials?|authorization|cookie|senha|mot de passe|pin(?! code)|t?otp|cv[cv]|(one time|verification|security|recovery|backup|m?fa) codes?|(card|cc) ?(number|num|no)|(api|access|private|signing|encryption|licen[cs]e) ?keys?)\b|^((user|new|old|current|admin|db|confirm) )?pass$/;
const TOKEN = /token( value)?$/;
/** These tokens are pagination cursors, counts or currencies, and no secrets. */
const HARMLESS_TOKEN =
  /\b(page|nextpage|paging|pagination|next|prev|previous|continuation|cursor|sync|resume|start|end|stop|max|min|per|from|to|input|output|buy|sell|design|idempotency) ?token( value)?$/;
/** The name is that of a fact about a secret, as in `password_length` or `secretName`. */
const ABOUT_A_SECRET = /\b(ids?|name|label|type|kind|length|count|hint|policy|strength|url|path|file|field|selector)$/;

/** Whether an argument's name, such as `password` or `apiKey`, suggests that its value is a secret. */
export function isSecretName(name: string): boolean {
  const words = name
    .slice(-100)
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/\P{L}+/gu, ' ')
    .trim()
    .toLowerCase();
  if (ABOUT_A_SECRET.test(words)) return false;
  return SECRET_WORD.test(words) || (TOKEN.test(words) && !HARMLESS_TOKEN.test(words));
}

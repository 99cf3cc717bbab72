// In just-bash's regular expressions, the classes of letters hold only ASCII.

const WORD = String.raw`\p{L}\p{M}\p{Nd}_`;
const NAMED_CLASSES: Record<string, string> = {
  alpha: '\\p{L}',
  alnum: '\\p{L}0-9',
  lower: '\\p{Ll}',
  upper: '\\p{Lu}',
};

export const widenNamedClasses = (pattern: string): string =>
  pattern.replace(/\[:(alpha|alnum|lower|upper):\]/g, (all, name) => NAMED_CLASSES[name] ?? all);

/** Widens `\w` and `\W`. */
export const widenWordClass = (pattern: string): string =>
  pattern.replace(/\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]/g, (token) => {
    if (token.startsWith('[')) return token.replace(/\\./g, (escaped) => (escaped === '\\w' ? WORD : escaped));
    return token === '\\w' ? `[${WORD}]` : token === '\\W' ? `[^${WORD}]` : token;
  });

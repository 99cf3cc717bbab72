// Carries any bytes through just-bash, which takes only whole lines of text from the output of Python and node.

/** Bytes that are not text travel as the private characters that start here. */
export const BYTE_ESCAPES = 0xf700;
/** Marks a line's end that the program did not write. */
export const NO_NEWLINE = '\uf800';

export const restoreBytes = (output: string): Buffer =>
  Buffer.from(
    output.replaceAll(`${NO_NEWLINE}\n`, '').replace(/\P{ASCII}/gu, (letter) => {
      const byte = letter.charCodeAt(0) - BYTE_ESCAPES;
      return byte >= 0 && byte < 256 ? String.fromCharCode(byte) : Buffer.from(letter).toString('latin1');
    }),
    'latin1',
  );

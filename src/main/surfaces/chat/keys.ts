import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';
import { PassThrough } from 'node:stream';

/** `name` is such as `ctrl+c` or `shift+tab`. `text` is what the key types; a paste is one key. */
export interface Key {
  name: string;
  text?: string;
}

/** A key with modifiers as xterm spells it (27;MODIFIERS;KEY~), or as newer terminals do (KEY;MODIFIERS u). */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape character is what is looked for
const modifiedKey = /\u001b\[(?:27;(\d+);(\d+)~|(\d+)(?::\d*)*(?:;(\d+))?u)/g;

/** The bytes that other terminals send for that key. Node would take the end of the sequence for typed text. */
function plainKey(code: number, modifiers: number): string {
  const [shift, alt, ctrl] = [1, 2, 4].map((bit) => (modifiers - 1) & bit);
  if (code === 13 && (shift || alt || ctrl)) return '\n';
  if (code === 9 && shift) return '\u001b[Z';
  // From here on the numbers stand for function keys.
  if (code >= 0xe000) return '';
  const character = String.fromCharCode(code);
  if (ctrl && code >= 32 && !/[a-z]/i.test(character)) return '';
  return (alt ? '\u001b' : '') + (ctrl ? String.fromCharCode(code & 31) : character);
}

function keyOf({ name = '', ctrl, meta, shift, sequence = '' }: Keypress): Key {
  if (name === 'enter' || (name === 'return' && meta)) return { name: 'newline', text: '\n' };
  if (/^\P{Cc}+$/u.test(sequence)) return { name: 'text', text: sequence };
  if (name === 'escape') return { name };
  return { name: `${ctrl ? 'ctrl+' : ''}${meta ? 'alt+' : ''}${shift ? 'shift+' : ''}${name}` };
}

/** Returns the function that takes the terminal's input. */
export function keyDecoder(press: (key: Key) => void): (input: string) => void {
  const stream = new PassThrough();
  let pasted: string[] | undefined;
  // Node reads only this of the interface. Its default would make Esc wait half a second.
  emitKeypressEvents(stream, { escapeCodeTimeout: 40 } as unknown as Interface);
  stream.on('keypress', (_, keypress: Keypress) => {
    if (keypress.name === 'paste-start') pasted = [];
    else if (!pasted) press(keyOf(keypress));
    else if (keypress.name !== 'paste-end') pasted.push(keypress.sequence ?? '');
    else {
      const text = pasted.join('').replace(/\r\n?/g, '\n');
      pasted = undefined;
      press({ name: 'paste', text });
    }
  });
  return (input) =>
    void stream.write(
      input.replace(modifiedKey, (_, held, code, newCode, newHeld) =>
        plainKey(Number(code ?? newCode), Number(held ?? newHeld ?? 1)),
      ),
    );
}

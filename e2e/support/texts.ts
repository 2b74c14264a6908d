import fc from 'fast-check';
import iconv from 'iconv-lite';

const alphabets = {
  'utf-8': 'é中😀',
  'utf-16le': 'é中😀\u0A0A',
  'utf-16be': 'é中😀\u0D0A',
  'windows-1252': 'éß€',
  gbk: '中文配置',
  shift_jis: '表ソ日本',
};

/** A file as people save them: any of the encodings, with or without a byte order mark, and with any mix of line endings. */
export const savedFiles = fc
  .record({ encoding: fc.constantFrom(...Object.keys(alphabets)), marked: fc.boolean() })
  .chain(({ encoding, marked }) => {
    const words = fc.string({ unit: fc.constantFrom(...'ab \t$', ...alphabets[encoding]), maxLength: 8 });
    const mark = encoding.startsWith('utf-16') || (marked && encoding === 'utf-8') ? '\uFEFF' : '';
    return fc.record({
      lines: fc.array(fc.tuple(words, fc.constantFrom('\n', '\r\n')), { minLength: 1, maxLength: 12 }),
      /** The bytes of a part of the file. */
      encode: fc.constant((text: string) => iconv.encode(text, encoding)),
      mark: fc.constant(mark),
    });
  });

const hidden = '[redacted]';
const secretName = '(?:password|passwd|passphrase|secret|token|(?:api|access|private|secret)[_-]?key)';
const assigned = ' {0,40}[:=] {0,40}';
const keyStart = '-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----';

/** The first group of each pattern is kept; the rest of the match is the secret. */
const patterns = [
  // Its lines may come numbered, or with a file's name or a diff's sign in front, and its end may be cut off.
  new RegExp(String.raw`()${keyStart}(?:[^"\\-]|\\[^"]|-(?!----[BE])){0,20000}(?:-----END [A-Z ]{0,40}-----)?`, 'g'),
  /()(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{30,})/g,
  /(^|[^A-Za-z0-9]|\\[nrt])sk-[\w-]{16,}/g,
  /()(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}|(?<!\d)\d{8,10}:AA[\w-]{30,})/g,
  /(bearer +)(?=[\w.~+/-]{0,200}[\d_]|[\w.~+/-]{16})[\w.~+/-]{6,}=*/gi,
  /(authorization\\?["']?: *\\?["']?(?:basic|bearer|token) +)[\w.~+/-]+=*/gi,
  /(:\/\/[^\s/:@"]{0,200}:)[^\s/@"]{1,200}(?=@)/g,
  // A quoted value, also as it looks once the text around it has been written as a JSON string.
  new RegExp(String.raw`(${secretName}(?:\\")?${assigned}\\")(?:[^"\\\n]|\\\\\\?.)+(?=\\")`, 'gi'),
  new RegExp(String.raw`(${secretName}"?${assigned}")(?![,}\]])(?:[^"\\\n]|\\.)+(?=")`, 'gi'),
  new RegExp(String.raw`(${secretName}'?${assigned}')[^'"\\\n]+(?=')`, 'gi'),
];

/** A value without quotes, unless it is a call, a type name or a shell variable. */
const bareValue = new RegExp(
  String.raw`(${secretName}(?:=| {1,40}= {1,40}|: {1,40}))(?!(?:string|number|str|null|undefined|true|false|none|await|new)\b)[^\s"'\\,;&()[\]{}$=<][^\s"'\\,;&()]{3,}(?<!\[)(?=$|[\s"'\\,;&])`,
  'gi',
);

const memberChain = /^[a-z_]{1,30}(?:[?!]?\.[a-z_]{1,30})+(?:\[|$)/i;
const namesSecret = new RegExp(`${secretName}s?$`, 'i');

/** Whether a bare value names something in a program, where a secret would be in quotes. */
function isCode(name: string, value: string, before: string, after: string): boolean {
  const isIdentifier = /^[a-z_]{1,40}$/i.test(value);
  if (!isIdentifier && !memberChain.test(value)) return false;
  const declared = /\b(?:(?:const|let|var|val) (?:mut )?|(?:this|self)\.)\w*$/.test(before);
  const spaced = name.includes(' = ');
  if (declared || (spaced && after === ';')) return true;
  if (isIdentifier) return after === ',' && namesSecret.test(value);
  return spaced || after === ',' || /^(?:this|self)\./.test(value) || namesSecret.test(value);
}

/** Replaces keys, tokens and passwords. JSON stays valid JSON. */
export function redact(text: string): string {
  return patterns
    .reduce((redacted, pattern) => redacted.replace(pattern, `$1${hidden}`), text)
    .replace(bareValue, (found: string, name: string, at: number, all: string) =>
      isCode(name, found.slice(name.length), all.slice(Math.max(0, at - 60), at), all.charAt(at + found.length))
        ? found
        : name + hidden,
    );
}

const secretField = new RegExp(`${secretName}$`, 'i');

/** The value of an object's field, which is a secret as a whole if the field's name says so. */
export function redactField(name: string, value: string): string {
  return value && secretField.test(name) ? hidden : redact(value);
}

import { posix } from 'node:path';

export interface CommandFolders {
  home: string;
  /** The folder that a command runs in. */
  cwd: string;
}

const homeVariable = /^(?:~[\w-]*(?=\/|$)|\$(?:env:)?(?:HOME|USERPROFILE)\b|\$\{(?:HOME|USERPROFILE)(?:[:?-][^}]*)?\})/;

export const onWindows = ({ home }: CommandFolders) => /^[a-z]:/i.test(home);

/** The path that a word of a command line names. On Windows it is spelled as Git Bash would: `C:\a` is `/c/a`. */
export function resolvePath(text: string, places: CommandFolders): string {
  const spell = (path: string) =>
    onWindows(places)
      ? path.replaceAll('\\', '/').replace(/^([a-z]):/i, (_, drive) => `/${drive.toLowerCase()}`)
      : path;
  const expanded = spell(text)
    .replace(homeVariable, () => spell(places.home))
    .replace(/^(?:\$PWD\b|\$\{PWD\})/, () => spell(places.cwd));
  return posix.resolve(spell(places.cwd), expanded);
}

/** The words that a list in braces makes of one word: `a{b,c}` is `ab` and `ac`. */
export function braceAlternatives(text: string): string[] {
  const words = [text];
  for (const word of words) {
    const list = words.length < 64 && word.length < 1000 ? /\{([^{}]*,[^{}]*)\}/.exec(word) : null;
    if (list)
      words.push(
        ...list[0]
          .slice(1, -1)
          .split(',')
          .map((choice) => word.replace(list[0], () => choice)),
      );
  }
  return words;
}

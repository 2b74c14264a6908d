import { win32 } from 'node:path';

type Env = NodeJS.ProcessEnv;

/** Windows ignores the case of variable names, and usually spells this one `Path`. The rest of Tenon reads `PATH`. */
export function withUpperCasePath(env: Env): Env {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [/^path$/i.test(name) ? 'PATH' : name, value]));
}

/** The file names that Windows would try for a program. */
export function executableNames(program: string, env: Env): string[] {
  const extensions = (env.PATHEXT ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';').filter(Boolean);
  if (extensions.includes(win32.extname(program).toLowerCase())) return [program];
  return extensions.map((extension) => program + extension);
}

export function taskkill(pid: number, env: Env) {
  return { program: systemProgram('taskkill.exe', env), args: ['/PID', String(pid), '/T', '/F'] };
}

/** A batch file such as `npm.cmd` only starts through cmd.exe, which must be kept from reading its arguments as code. */
export function windowsLaunch(program: string, args: string[], env: Env) {
  if (!/\.(?:bat|cmd)$/i.test(program)) return { program, args, verbatim: false };
  if (args.some((arg) => /[\r\n]/.test(arg))) throw new Error(`${program} cannot take an argument with a line break`);
  // Arguments are read twice: by cmd.exe, and again where the batch file passes them on.
  const line = [escapeForCmd(program), ...args.map((arg) => escapeForCmd(escapeForCmd(quoteArgument(arg))))];
  return { program: systemProgram('cmd.exe', env), args: ['/d', '/s', '/c', `"${line.join(' ')}"`], verbatim: true };
}

function quoteArgument(arg: string): string {
  return `"${arg.replace(/(\\*)("|$)/g, (_, slashes: string, quote: string) => slashes + slashes + (quote && '\\"'))}"`;
}

function escapeForCmd(text: string): string {
  return text.replace(/[()[\]%!^"`<>&|;, *?]/g, '^$&');
}

function systemProgram(name: string, env: Env): string {
  return win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

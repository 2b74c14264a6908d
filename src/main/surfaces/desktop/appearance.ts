import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, type BrowserWindow, nativeTheme, type Rectangle, screen } from 'electron';

/** How the window was left. It has a file of its own, as the window opens before the engine's database does. */
export type Appearance = Partial<Rectangle> & { maximized?: boolean; theme?: typeof nativeTheme.themeSource };

const file = () => join(app.getPath('userData'), 'window.json');

export function lastAppearance(): Appearance | undefined {
  try {
    return JSON.parse(readFileSync(file(), 'utf8'));
  } catch {
    return undefined;
  }
}

export function saveAppearance(window: BrowserWindow): void {
  const appearance = { ...window.getNormalBounds(), maximized: window.isMaximized(), theme: nativeTheme.themeSource };
  try {
    writeFileSync(file(), JSON.stringify(appearance));
  } catch {
    // A full disk must not keep the window from closing.
  }
}

/** Where the window was, unless that screen is gone. */
export function boundsOf({ x, y, width = 1280, height = 820 }: Appearance): Partial<Rectangle> {
  const holdsIt = ({ workArea: area }: { workArea: Rectangle }) =>
    x !== undefined &&
    y !== undefined &&
    x + width > area.x + 100 &&
    x < area.x + area.width - 100 &&
    y >= area.y - 20 &&
    y < area.y + area.height - 100;
  return { ...(screen.getAllDisplays().some(holdsIt) && { x, y }), width, height };
}

import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';

const systemNames = { linux: /linux/i, darwin: /darwin|macos/i, win32: /win32|windows/i };

function isForAnotherSystem(name) {
  const system = Object.keys(systemNames).find((each) => systemNames[each].test(name));
  const arch = /-(x64|arm64|arm|ia32)\b/i.exec(name)?.[1].toLowerCase();
  if (!system || system !== process.platform) return Boolean(system);
  // On a Mac, Node can run under Rosetta while Electron does not.
  return system !== 'darwin' && arch !== undefined && arch !== process.arch;
}

/** Deletes the prebuilt binaries in `folder` that this computer cannot run. It follows no link out of the folder. */
export function pruneBinaries(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const isPrebuilt = basename(folder) === 'prebuilds' || entry.name.endsWith('.node');
    if (isPrebuilt && isForAnotherSystem(entry.name)) rmSync(path, { recursive: true });
    else if (entry.isDirectory()) pruneBinaries(path);
  }
}

/** electron-builder's hook. An installer is always built on the system that it is for. */
export function afterPack({ packager, appOutDir }) {
  pruneBinaries(join(packager.getResourcesDir(appOutDir), 'app.asar.unpacked'));
}

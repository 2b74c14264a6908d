appId: dev.tenon.app
productName: Tenon
icon: resources/icons/icon.png
artifactName: Tenon-${version}-${os}-${arch}.${ext}
# Every native module is a Node-API binary, which serves any Electron as it is.
npmRebuild: false
# `npm install --global` needs Electron among the dependencies, where electron-builder refuses to see it.
extraMetadata:
  dependencies: null
files:
  - out/{main,workers,preload,renderer}/**
  - out/node_modules/**
  - resources/**
  - "!node_modules/electron/**"
  - "!node_modules/better-sqlite3/{deps,src,build/Release/{obj,obj.target,.deps}}/**"
afterPack: scripts/prune.js
asarUnpack:
  - resources/ssh/askpass.sh
  # The built-in model's process is a plain Node, which cannot read the archive.
  - package.json
  - out/workers/**
  - out/node_modules/{node-pty,playwright-core,@ast-grep}/**
  - node_modules/better-sqlite3/**
  - node_modules/@vscode/ripgrep-*/**
  - node_modules/@ast-grep/napi-*/**
  - node_modules/@napi-rs/keyring-*/**
electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableCookieEncryption: true
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
linux:
  target: [AppImage, tar.gz]
  executableName: tenon-desktop
  category: Development
# Its launcher adds --no-sandbox only where Chromium would abort. The menu entry would add it everywhere.
appImage:
  executableArgs: []

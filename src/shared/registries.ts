/** The pattern of a `hosts` rule that stands for all of `registryHosts`. */
export const registriesPattern = '@registries';

/** Where the usual package managers download from. No host here takes uploads without an account. */
export const registryHosts = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'jsr.io', 'npm.jsr.io', 'nodejs.org'],
  ...['pypi.org', 'files.pythonhosted.org', 'conda.anaconda.org', 'repo.anaconda.com'],
  ...['proxy.golang.org', 'sum.golang.org'],
  ...['crates.io', 'index.crates.io', 'static.crates.io'],
  ...['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
  ...['services.gradle.org', 'rubygems.org', 'index.rubygems.org', 'repo.packagist.org', 'api.nuget.org'],
];

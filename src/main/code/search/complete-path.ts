import fuzzysort from 'fuzzysort';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { searchOf } from './search.ts';

const shown = 30;
const freshFor = 3000;

/** Kept while someone types a mention, so that each key costs no listing. */
const listings = perCheckout((): { paths?: Promise<string[]>; at: number } => ({ at: 0 }));

async function filesAndFolders(checkout: Checkout): Promise<string[]> {
  const files = await searchOf(checkout).files();
  const folders = new Set<string>();
  for (const file of files) {
    for (let end = file.indexOf('/'); end >= 0; end = file.indexOf('/', end + 1)) folders.add(file.slice(0, end + 1));
  }
  return [...files, ...folders];
}

export async function completePath(checkout: Checkout, query: string): Promise<string[]> {
  const listing = listings(checkout);
  if (!listing.paths || Date.now() - listing.at > freshFor)
    Object.assign(listing, { paths: filesAndFolders(checkout), at: Date.now() });
  const paths = (await listing.paths) ?? [];
  if (query) return fuzzysort.go(query, paths, { limit: shown, threshold: 0 }).map(({ target }) => target);
  return paths
    .filter((path) => !path.slice(0, -1).includes('/'))
    .sort((a, b) => a.localeCompare(b))
    .slice(0, shown);
}

import { useCodeCache } from '../../config/code-cache.ts';
import { tenonHome } from '../../config/paths.ts';

useCodeCache(tenonHome(process.env));
void import('./main.ts');

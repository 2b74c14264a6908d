import { parentPort, workerData } from 'node:worker_threads';
import { mainContent } from './html.ts';

parentPort?.postMessage(mainContent(...(workerData as Parameters<typeof mainContent>)));

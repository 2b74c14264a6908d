import { answerCalls } from '../search/worker-calls.ts';
import { firstProblem } from './data-formats.ts';

answerCalls({ parse: firstProblem });

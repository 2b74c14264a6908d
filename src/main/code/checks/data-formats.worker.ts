import { answerCalls } from '../../concurrency/worker-calls.ts';
import { firstProblem } from './data-formats.ts';

answerCalls({ parse: firstProblem });

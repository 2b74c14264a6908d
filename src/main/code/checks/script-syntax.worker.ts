import { answerCalls } from '../../concurrency/worker-calls.ts';
import { firstScriptProblem } from './script-syntax.ts';

answerCalls({ parse: firstScriptProblem });

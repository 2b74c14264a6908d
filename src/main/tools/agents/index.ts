import type { Tool } from '../tool.ts';
import { handOff, task } from './delegate.ts';
import { timeNow } from './time-now.ts';
import { todoWrite } from './todo-write.ts';
import { toolsDescribe, toolsList, toolsLoad } from './tool-groups.ts';

export const tools: Tool[] = [todoWrite, task, toolsLoad, handOff, timeNow, toolsList, toolsDescribe];

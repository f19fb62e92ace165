import { agents } from "./agents.ts";
import { bugbot } from "./bugbot.ts";
import { coderabbit } from "./coderabbit.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { duo } from "./duo.ts";
import type { RuleFormat } from "./format.ts";
import { mergejury } from "./mergejury.ts";
import { qodo } from "./qodo.ts";

/** In the order in which their files are read, and their rules get room. */
export const FORMATS: RuleFormat[] = [mergejury, duo, coderabbit, qodo, bugbot, agents, copilot, cursor];

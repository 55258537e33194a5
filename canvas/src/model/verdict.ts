export type { RuleFix, Verdict } from "./generated";

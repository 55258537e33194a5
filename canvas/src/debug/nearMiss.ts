export type { RuleFix as Fix } from "../model/verdict";

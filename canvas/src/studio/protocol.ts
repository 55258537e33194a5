export type { Mail, Parts, Update } from "../model/generated";

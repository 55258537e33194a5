/** JSON with its long whole numbers, such as ids, kept exact. As plain numbers they would be shown and saved rounded. */

export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json };

export type Mapping = { [key: string]: Json };

export const isMapping = (value: Json | undefined): value is Mapping =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asMapping = (value: Json | undefined): Mapping => (isMapping(value) ? value : {});

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

const LONG_INTEGER = /^-?\d{16,}$/;
const MAY_HOLD_ONE = /(?<![.\d])\d{16}/;

// On the prototype, because Streamlit is the one that writes what is sent to Python.
Object.defineProperty(BigInt.prototype, "toJSON", {
  value(this: bigint) {
    return JSON.rawJSON(String(this));
  },
});

const exact = (_: string, value: unknown, { source = "" }: { source?: string } = {}) =>
  LONG_INTEGER.test(source) ? BigInt(source) : value;

/** A reviver makes parsing several times slower, so it is used only where it may be needed. */
export const parseJson = <Value = Json>(text: string): Value =>
  JSON.parse(text, MAY_HOLD_ONE.test(text) ? exact : undefined);

export function jsonOrText(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

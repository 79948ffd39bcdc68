// Over half of the text in a cache is repeated: labels, owners, names and messages. These keep one copy of each.

/** JSON.parse has interned a shorter string already. */
const SHORTEST = 11;
/** V8 hashes a longer string by its length alone, so many of them would collide. */
const LONGEST = 16_383;

/**
 * V8 keeps one copy of each property name, for as long as something uses it. That copy is also in one piece, where a
 * slice or a concatenation holds on to the strings that it was made from.
 */
export function intern<Text extends string | undefined>(text: Text): Text {
  if (text === undefined || text.length < SHORTEST || text.length > LONGEST) return text;
  return Object.keys({ __proto__: null, [text]: true })[0] as Text;
}

/** Interns every string in parsed JSON, in place. It does not recurse, since users choose the depth. */
export function internAll<Json extends object>(json: Json): Json {
  const holders: object[] = [json];
  for (const holder of holders as Record<string | number, unknown>[]) {
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const value = holder[key];
      if (typeof value === 'string') holder[key] = intern(value);
      else if (typeof value === 'object' && value !== null && !ArrayBuffer.isView(value)) holders.push(value);
    }
  }
  return json;
}

// A person must see the very data that their agent got. JSON.parse would round
// long numbers, reorder keys and drop repeated ones, so this works on the text.

const jsonToken = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

const opens = (/** @type {string} */ token) => token === "{" || token === "[";
const closes = (/** @type {string} */ token) => token === "}" || token === "]";

/**
 * @param {string} envelope as JSON
 * @returns {(string | undefined)[]} each message's data, indented
 */
export function dataTexts(envelope) {
  const messages = field(envelope.match(jsonToken) ?? [], "messages") ?? [];
  return items(messages).map((message) => {
    const data = field(message, "data");
    return data && indent(data);
  });
}

/**
 * Splits an array's or object's tokens at its own commas.
 * @param {string[]} tokens
 */
function items(tokens) {
  /** @type {string[][]} */
  const found = [[]];
  let depth = 0;
  for (const token of tokens.slice(1, -1)) {
    depth += Number(opens(token)) - Number(closes(token));
    if (token === "," && depth === 0) found.push([]);
    else found[found.length - 1].push(token);
  }
  return found;
}

/**
 * @param {string[]} object
 * @param {string} key
 */
const field = (object, key) => items(object).find(([name]) => name === `"${key}"`)?.slice(2);

/** @param {string[]} tokens */
function indent(tokens) {
  let depth = 0;
  const newline = () => "\n" + "  ".repeat(depth);
  const print = (/** @type {string} */ token) => {
    depth += Number(opens(token)) - Number(closes(token));
    if (opens(token) || token === ",") return token + newline();
    if (closes(token)) return newline() + token;
    if (token === ":") return ": ";
    return token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token; // spells out \u escapes
  };
  return tokens.map(print).join("");
}

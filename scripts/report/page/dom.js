// Building elements. Text becomes text nodes, and nothing here or elsewhere parses markup.

// Control characters, and marks that would hide or reverse the text around them.
const INVISIBLE = /(?!\n)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060\ufeff]/gu;

/**
 * Replaces invisible characters with escapes, like \x1b.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(INVISIBLE, (character) => {
    const code = character.charCodeAt(0);
    const digits = code.toString(16);
    return code < 256 ? `\\x${digits.padStart(2, "0")}` : `\\u${digits.padStart(4, "0")}`;
  });
}

/**
 * @param {Element} parent
 * @param {Content} content Whatever is false, null or undefined is left out.
 */
export function append(parent, content) {
  if (Array.isArray(content)) content.forEach((item) => append(parent, item));
  else if (content instanceof Node) parent.append(content);
  else if (content || content === 0) parent.append(visible(String(content)));
}

/**
 * @param {Element} parent
 * @param {Content} content
 */
export function fill(parent, content) {
  parent.replaceChildren();
  append(parent, content);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes | string} attributes Or just its classes.
 * @param {Content} content
 */
function populate(element, attributes, content) {
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  append(element, content);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes
 * @param {...Content} content
 */
export function html(tag, attributes, ...content) {
  return populate(document.createElement(tag), attributes, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes | string} attributes
 * @param {...Content} content
 */
export function svg(tag, attributes, ...content) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * @param {Attributes | string} attributes
 * @param {Content} content
 * @param {() => void} act
 */
export function button(attributes, content, act) {
  const element = html("button", attributes, content);
  element.addEventListener("click", act);
  return element;
}

/**
 * @param {Content[]} items
 * @param {string} separator
 * @returns {Content[]}
 */
export function joined(items, separator) {
  return items.filter(Boolean).map((item, index) => [index > 0 && separator, item]);
}

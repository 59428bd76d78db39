// ESLint rules that refuse what one of the oldest browsers lacks, by MDN's compatibility data.
//
// eslint-plugin-compat reads the same data, but passes `AbortSignal.timeout` and every method of an
// object that is not a global, such as `dialog.showModal`.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { api, browsers, css, javascript } = require("@mdn/browser-compat-data");
const { builtins, classes, regular_expressions: patterns } = javascript;

const own = (table, key) => (table && Object.hasOwn(table, key) ? table[key] : undefined);
const isAtMost = (version, limit) =>
  version.replace("≤", "").localeCompare(limit, "en", { numeric: true }) <= 0;

/** A partial implementation counts, since most differ only in a detail of their looks. */
function isIn(feature, browser, version) {
  return [feature.__compat.support[browser]].flat().some((range) =>
    range.version_added && isAtMost(range.version_added, version)
    && !(range.version_removed && isAtMost(range.version_removed, version))
    && !range.flags && !range.prefix && !range.alternative_name);
}

/** Makes a rule. Its options are the `oldest` version of each browser, and the labels that are
 *  `allowed` anyway. Its visitors call `check(node, label, ...features)`, with each entry of the
 *  data that the node may stand for. */
const rule = (visitors) => ({
  meta: { type: "problem", schema: [{ type: "object" }] },
  create(context) {
    const [{ oldest, allowed }] = context.options;
    function check(node, label, ...features) {
      const known = features.filter((feature) => feature?.__compat);
      if (!known.length || allowed.includes(label)) return;
      const lacking = Object.entries(oldest)
        .filter(([browser, version]) => !known.some((feature) => isIn(feature, browser, version)))
        .map(([browser, version]) => `${browsers[browser].name} ${version}`)
        .join(", ");
      if (lacking) context.report({ node, message: `${label} is not in ${lacking}.` });
    }
    return visitors(check, context.sourceCode);
  },
});

const INTERFACES = [...Object.values(api), ...Object.values(builtins)];
const globalNamed = (name) => own(builtins, name) ?? own(api, name) ?? own(api.Window, name);

/** `ecmaVersion` in the configuration bounds the syntax. These are the late parts within it. */
const LATE_SYNTAX = {
  "StaticBlock": ["A static block", classes.static.initialization_blocks],
  "Literal[regex.pattern=/\\(\\?<[=!]/]": ["A lookbehind", patterns.lookbehind_assertion],
};

const script = rule((check, source) => ({
  "Program"(program) {
    for (const { name, references } of source.getScope(program).variables) {
      for (const { identifier } of references) check(identifier, name, globalNamed(name));
    }
  },
  "MemberExpression[computed=false][property.type=Identifier]"({ object, property }) {
    const { name } = property;
    const isGlobal = object.type === "Identifier" && source.isGlobalReference(object);
    // The data keeps the members of `navigator` under `Navigator`, and so on.
    const type = isGlobal && object.name.replace(/^./, (first) => first.toUpperCase());
    const owner = type && globalNamed(type);
    const exact = own(owner, `${name}_static`) ?? own(owner, name)
      ?? (type === "Window" && globalNamed(name));
    if (exact) return check(property, `${object.name}.${name}`, exact);
    // Any other object's type is unknown, so its member passes if any interface had that name.
    check(property, `.${name}`, ...INTERFACES.map((each) => own(each, name)));
  },
  ...Object.fromEntries(Object.entries(LATE_SYNTAX).map(([selector, feature]) =>
    [selector, (node) => check(node, ...feature)])),
}));

const TYPES = [css.types, ...Object.values(css.types)];
const { length } = css.types;
const UNIT_FAMILIES = [
  [/^sv/, length.viewport_percentage_units_small],
  [/^lv/, length.viewport_percentage_units_large],
  [/^dv/, length.viewport_percentage_units_dynamic],
  [/^cq/, length.container_query_length_units],
];

const style = rule((check, source) => ({
  "Atrule": (node) => check(node, `@${node.name}`, own(css["at-rules"], node.name)),
  "Feature": (node) => check(node, node.name, own(css["at-rules"].media, node.name)),
  "FeatureRange": (node) => check(node, "A range", css["at-rules"].media.range_syntax),
  "Rule Rule": (node) => check(node, "Nesting", css.selectors.nesting),
  "PseudoClassSelector, PseudoElementSelector": (node) =>
    check(node, `:${node.name}`, own(css.selectors, node.name)),
  "Declaration": (node) => check(node, node.property, own(css.properties, node.property)),
  "Declaration > Value > Identifier"(node) {
    const { property } = source.getParent(source.getParent(node));
    check(node, `${property}: ${node.name}`, own(own(css.properties, property), node.name));
  },
  "Function": (node) => check(node, `${node.name}()`, ...TYPES.map((type) => own(type, node.name))),
  "Dimension"(node) {
    const [, family] = UNIT_FAMILIES.find(([prefix]) => prefix.test(node.unit)) ?? [];
    check(node, node.unit, family ?? own(length, node.unit));
  },
}));

export default { rules: { script, style } };

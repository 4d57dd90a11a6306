// Small operations on lists.

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function without(items, unwanted) {
  const set = new Set(unwanted);
  return items.filter((item) => !set.has(item));
}

const groupsOf = (items, keyOf) => [...groupBy(items, keyOf).values()];
const distinct = (items) => [...new Set(items)];
const joined = (parts, separator) => parts.filter(Boolean).join(separator);
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

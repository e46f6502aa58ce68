// Numbers, written as the commands write them.

/** Rounds as Python does, where an exact half goes to the even digit. */
function decimals(digits) {
  const { format } = new Intl.NumberFormat("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    roundingMode: "halfEven",
    useGrouping: false,
  });
  return (number) => format(number.toFixed(20));
}

const count = (number) => number.toLocaleString("en");
const units = decimals(0);
const tenths = decimals(1);
const percent = (part, whole, round = units) => `${round(100 * (part / (whole || 1)))}%`;
const nounFor = (number, one, many = `${one}s`) => (number === 1 ? one : many);
const plural = (number, ...nouns) => `${count(number)} ${nounFor(number, ...nouns)}`;

function bytes(size) {
  const [unit, scale] =
    [
      ["GB", 1e9],
      ["MB", 1e6],
      ["kB", 1e3],
    ].find(([, s]) => size >= s) ?? [];
  return unit ? `${tenths(size / scale)} ${unit}` : `${size} B`;
}

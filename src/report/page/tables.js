// The tables that the page holds. Cells stay text until a figure asks for numbers, since a taxon can be called 007.

const number = (cell) => (cell === undefined || cell === "" ? NaN : Number(cell.replace(/^(-?)inf$/, "$1Infinity")));

class Table {
  constructor(columns, rows) {
    this.columns = columns;
    this.rows = rows;
  }

  static parse(text) {
    // Drops the apostrophe that guards a spreadsheet from formulas, and what an SVG file cannot hold.
    const plain = (cell) => cell.replace(/^'(?=\s*[=+\-@])/, "");
    const legal = text.replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
    const [columns, ...rows] = d3.tsvParseRows(legal, (row) => row.map(plain));
    return new Table(columns, rows);
  }

  has(column) {
    return this.columns.includes(column);
  }

  texts(column) {
    const place = this.columns.indexOf(column);
    return this.rows.map((row) => row[place]);
  }

  numbers(column) {
    return this.texts(column).map(number);
  }

  // Each row's mean and interval. The interval is NaN if the column has none.
  estimates(column, prefix = `${column}_`) {
    const [lows, highs] = ["q2.5", "q97.5"].map((end) => this.numbers(prefix + end));
    return this.numbers(column).map((mean, row) => ({ mean, low: lows[row], high: highs[row] }));
  }

  withIntervals() {
    return this.columns.filter((column) => this.has(`${column}_q2.5`));
  }

  records() {
    return this.rows.map((row) => Object.fromEntries(this.columns.map((column, place) => [column, row[place]])));
  }

  // For a table of keys and values.
  all(key) {
    return this.rows.filter((row) => row[0] === key).map((row) => row[1]);
  }

  get(key) {
    return this.all(key)[0];
  }
}

const parsedTables = new Map();

// Undefined if the page has no such table.
function table(name) {
  if (!parsedTables.has(name)) {
    const holder = [...document.querySelectorAll("[data-table]")].find((one) => one.dataset.table === `${name}.tsv`);
    parsedTables.set(name, holder && Table.parse(holder.textContent));
  }
  return parsedTables.get(name);
}

const fact = (key) => table("analysis").get(key);

// The prefixes of the tables of each analysis: a comparison has several.
const analyses = () =>
  [...document.querySelectorAll("[data-table$='analysis.tsv']")].map((one) =>
    one.dataset.table.slice(0, -"analysis.tsv".length),
  );

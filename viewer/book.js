// A report's tables, as analyzer/tables/page_data.c writes them.

/**
 * @typedef {string | number | null} Cell
 * @typedef {{name: string, unit: string, about: string}} Column
 * @typedef {{name: string, count: number, hidden: number, columns: Column[]}} Heading
 * @typedef {{kind: string, table: number, title: string, columns: string[]}} Chart
 * @typedef {{title: string, headlines: string[], remarks: string[], tables: Heading[], charts:
 *   Chart[]}} Contents
 * @typedef {{rows: (number | null | [number])[][], texts: string[], shorts: Record<string,
 *   string>}} Packed
 * @typedef {Record<string, any>} Row by its columns' names
 */

export class Table {
  /** @param {Heading} heading @param {Packed} packed */
  constructor(heading, {rows, texts, shorts}) {
    this.heading = heading;
    /** @type {Cell[][]} */
    this.rows = rows.map(row => row.map(cell => (Array.isArray(cell) ? texts[cell[0]] : cell)));
    this.shorts = new Map(Object.entries(shorts).map(([at, short]) => [texts[Number(at)], short]));
  }

  /**
   * A form of a name that fits a label, and that no other name of this table has.
   * @param {string} name
   */
  short(name) {
    return this.shorts.get(name) ?? name;
  }

  /** @param {number} index @returns {Row} */
  record(index) {
    /** @type {Row} */
    const record = {};
    this.heading.columns.forEach(({name}, at) => {
      record[name] = this.rows[index][at];
    });
    return record;
  }

  records() {
    return this.rows.map((_, index) => this.record(index));
  }
}

export class Book {
  /** @type {Map<number, Promise<Table>>} */
  #tables = new Map();
  #load;

  /**
   * A table is loaded when it is first wanted, so that big ones do not delay the page.
   * @param {Contents} contents
   * @param {(index: number) => Packed | Promise<Packed>} load
   */
  constructor(contents, load) {
    this.contents = contents;
    this.#load = load;
  }

  /** The book that the page came with. */
  static embedded() {
    const parse = (/** @type {Element | null} */ script) => JSON.parse(script?.textContent ?? "");
    return new Book(parse(document.getElementById("contents")), index =>
      parse(document.querySelectorAll("script.rows")[index]),
    );
  }

  /** Those that users see. */
  get sheets() {
    return this.contents.tables.filter(table => !table.hidden);
  }

  /** @param {string} name */
  heading(name) {
    return this.contents.tables.find(table => table.name === name);
  }

  /** @param {Heading} heading */
  load(heading) {
    const index = this.contents.tables.indexOf(heading);
    const table =
      this.#tables.get(index) ??
      Promise.resolve(this.#load(index)).then(packed => new Table(heading, packed));
    this.#tables.set(index, table);
    return table;
  }

  /** @param {string} name */
  async table(name) {
    const heading = this.heading(name);
    return heading && this.load(heading);
  }

  /**
   * None if there is no such table.
   * @param {string} name
   */
  async records(name) {
    return (await this.table(name))?.records() ?? [];
  }
}

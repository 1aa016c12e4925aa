export interface Row<T> {
  readonly node: HTMLElement;
  update(item: T): void;
}

/** Keeps each item's element for as long as the item lasts, and so its focus and typed text. */
export class Rows<T> {
  private readonly rows = new Map<unknown, Row<T>>();

  constructor(
    private readonly key: (item: T) => unknown,
    private readonly add: (item: T) => Row<T>,
  ) {}

  show(items: T[]): void {
    const keys = new Set(items.map(this.key));
    for (const [key, row] of this.rows) {
      if (keys.has(key)) continue;
      row.node.remove();
      this.rows.delete(key);
    }
    for (const item of items) {
      const row = this.rows.get(this.key(item)) ?? this.add(item);
      this.rows.set(this.key(item), row);
      row.update(item);
    }
  }
}

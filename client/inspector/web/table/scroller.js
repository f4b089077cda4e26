import { byId } from "../core/dom.js";

/** As in styles/table.css. */
export const rowHeight = 28;
const headHeight = 46;

/** Browsers cap an element's height. Past this, a pixel of the scroll bar stands for more. */
const maxTravel = 8_000_000;

/** Ties a scroll bar to a place among any number of rows. */
export class Scroller {
  /** The row at the top, with its fraction. The scroll bar may be too coarse to hold it. */
  top = 0;
  #count = 0;
  #ownScrollTop = 0;
  #grid = byId("grid");
  #onMove;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.#onMove = onMove;
    this.#grid.addEventListener("scroll", () => this.#followScrollBar());
    // Where the scroll bar is scaled, its own answer to the wheel would skip rows.
    this.#grid.addEventListener(
      "wheel",
      (event) => {
        const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
        if (this.#lastTop * rowHeight <= maxTravel || sideways || event.ctrlKey) return;
        event.preventDefault();
        this.moveTo(this.top + event.deltaY / (event.deltaMode === 0 ? rowHeight : 1));
      },
      { passive: false },
    );
    new ResizeObserver(() => this.#grid.clientHeight && this.resize(this.#count)).observe(
      this.#grid,
    );
  }

  /** How many rows fit, with the fraction. */
  get span() {
    return Math.max(1, (this.#grid.clientHeight - headHeight) / rowHeight);
  }

  get #lastTop() {
    return Math.max(0, this.#count - this.span);
  }

  /** @param {number} count */
  resize(count) {
    this.#count = count;
    const travel = Math.min(this.#lastTop * rowHeight, maxTravel);
    byId("grid-window").style.height = `${this.#grid.clientHeight}px`;
    byId("grid-spacer").style.height = `${Math.ceil(travel)}px`;
    this.moveTo(count === 0 ? this.top : Math.min(this.top, this.#lastTop), true);
  }

  /**
   * @param {number} row
   * @param {boolean} [unchecked] The row may be one that has not been counted yet.
   */
  moveTo(row, unchecked = false) {
    this.top = Math.max(0, unchecked ? row : Math.min(row, this.#lastTop));
    const scrollTop = (this.top / (this.#lastTop || Infinity)) * this.#travel;
    if (Math.abs(scrollTop - this.#ownScrollTop) >= 1) {
      this.#grid.scrollTop = scrollTop;
      this.#ownScrollTop = this.#grid.scrollTop;
    } else if (this.#grid.scrollTop === 0) {
      // A browser forgets the place while the table is hidden.
      this.#grid.scrollTop = this.#ownScrollTop;
    }
    this.#onMove();
  }

  /** @param {number} row */
  reveal(row) {
    this.moveTo(Math.min(row, Math.max(this.top, row + 1 - this.span)));
  }

  get #travel() {
    return this.#grid.scrollHeight - this.#grid.clientHeight;
  }

  #followScrollBar() {
    const { scrollTop, clientHeight } = this.#grid;
    if (scrollTop === this.#ownScrollTop || clientHeight === 0) return;
    this.#ownScrollTop = scrollTop;
    const atEnd = scrollTop >= this.#travel - 1;
    this.top = this.#lastTop * (atEnd ? 1 : Math.max(0, scrollTop) / this.#travel);
    this.#onMove();
  }
}

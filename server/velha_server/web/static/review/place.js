// The reader's place in a game: at a move, or some steps into the line that explains its mistake.

const within = (steps, number) => Math.max(0, Math.min(steps.length, number));

export class Place {
  game;
  number; // Of the move, from 1, or 0 for the empty board.
  isChosen; // Until the reader or the address chooses a move, the analysis does.
  #depth; // An address may ask for a line before the analysis has come to it.

  constructor({ number, depth }) {
    [this.number, this.#depth, this.isChosen] = [number, depth, number !== null];
  }

  /** How many steps of the line are on the board. */
  get depth() {
    return within(this.mistake?.line ?? [], this.#depth);
  }

  /** What its address says. */
  get inAddress() {
    return { number: this.number, depth: this.game.findings ? this.depth : this.#depth };
  }

  /** Takes the game again, with more of its analysis. */
  follow(game) {
    const { summary, findings, steps } = game;
    this.game = { verdicts: [], ...game, ...summary };
    if (!this.isChosen) this.number = findings?.decider ?? this.moments[0] ?? steps.length;
    this.number = within(steps, this.number);
  }

  get moments() {
    return this.game.findings?.moments ?? [];
  }

  /** After the last moment comes the first. */
  get nextMoment() {
    const others = this.moments.filter((number) => number !== this.number);
    return others.find((number) => number > this.number) ?? others[0];
  }

  mistakeAt(number) {
    return (this.game.verdicts[number - 1] ?? this.game.steps[number - 1])?.mistake;
  }

  get mistake() {
    return this.mistakeAt(this.number);
  }

  /** The step whose board is shown. */
  get step() {
    return this.depth ? this.mistake.line[this.depth - 1] : this.game.steps[this.number - 1];
  }

  get isAtEnd() {
    if (this.depth) return this.depth === this.mistake.line.length;
    return this.number === this.game.steps.length;
  }

  /** How the game ended, where its last board is shown. */
  get result() {
    return !this.depth && this.isAtEnd ? this.game.result : null;
  }

  goTo(number, depth = 0) {
    this.number = within(this.game.steps, number);
    [this.#depth, this.isChosen] = [depth, true];
  }

  /** In a line, it steps along that. Going back past its start returns to its move. */
  stepBy(by) {
    if (this.depth) this.#depth = within(this.mistake.line, this.depth + by);
    else this.goTo(this.number + by);
  }
}

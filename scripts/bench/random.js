// Seeded choices, so that a seed stands for one set of inputs on every machine.

import { createHash } from "node:crypto";

export class Random {
  #drawn = 0;

  /** @param {number} seed */
  constructor(seed) {
    this.seed = seed;
  }

  /**
   * A whole number from 0 up to `bound`, which is left out.
   * @param {number} bound
   * @returns {number}
   */
  below(bound) {
    return (
      createHash("sha256")
        .update(`${this.seed} ${this.#drawn++}`)
        .digest()
        .readUInt32LE() % bound
    );
  }

  /**
   * @template T
   * @param {T[]} choices
   * @returns {T}
   */
  pick(choices) {
    return /** @type {T} */ (choices[this.below(choices.length)]);
  }

  /** A C literal between 0 and 1. */
  float() {
    return `0.${100 + this.below(900)}f`;
  }

  /** The eight hex digits of a float between 0.125 and 1. */
  floatBits() {
    return (0x3e000000 + this.below(0x1800000)).toString(16);
  }
}

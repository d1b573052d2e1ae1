// Running programs from the project's root.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`wavefit: ${message}`);
  process.exit(1);
}

/**
 * Runs a program to its end, and stops the script if it fails.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {void}
 */
export function run([program = "", ...args], env = process.env) {
  console.error(`> ${program} ${args.join(" ")}`);
  const { status, error } = spawnSync(program, args, { cwd: root, env, stdio: "inherit" });
  if (status !== 0) fail(`${program} failed${error ? `: ${error.message}` : ""}`);
}

/**
 * What a program prints, or nothing where it is missing or fails.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {string}
 */
export function output([program = "", ...args], env = process.env) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, env, encoding: "utf8", maxBuffer: Infinity });
  return status === 0 ? stdout.trim() : "";
}

/**
 * The first of these programs that is on the PATH.
 * @param {...string} programs
 * @returns {string | undefined}
 */
export function which(...programs) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return programs.flatMap((program) => folders.map((folder) => join(folder, program))).find(existsSync);
}

/**
 * @param {string} folder
 * @param {NodeJS.ProcessEnv} env
 * @returns {NodeJS.ProcessEnv}
 */
export function firstOnPath(folder, env) {
  return { ...env, PATH: join(root, folder) + delimiter + env.PATH };
}

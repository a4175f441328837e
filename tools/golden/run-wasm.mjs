// Prints the golden fight's hash from its WebAssembly build. Usage: node run-wasm.mjs FILE.wasm

import { readFile } from "node:fs/promises";
import process from "node:process";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const hash = /** @type {() => bigint} */ (instance.exports.fireteam_golden_hash)();
process.stdout.write(`${BigInt.asUintN(64, hash).toString(16).padStart(16, "0")}\n`);

// Starts `fireteam lsp` for KDL files.

const { LanguageClient } = require("vscode-languageclient/node");

const server = { command: "fireteam", args: ["lsp"] };
const client = new LanguageClient("fireteam", server, { documentSelector: [{ scheme: "file", language: "kdl" }] });

/** @type {() => Promise<void>} */
exports.activate = () => client.start();

/** @type {() => Promise<void>} */
exports.deactivate = () => client.stop();

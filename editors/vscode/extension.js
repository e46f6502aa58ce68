"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["c", "cpp", "cuda-cpp", "objective-c", "objective-cpp"];

let client;
let restarts = Promise.resolve(); // each waits for the last, so that only one server runs

function activate(context) {
  const outputChannel = vscode.window.createOutputChannel("hdrlint", { log: true });
  const restart = () => (restarts = restarts.then(stop).then(() => start(outputChannel)));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("hdrlint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("hdrlint")) restart();
    }),
  );
  return restart();
}

function deactivate() {
  return restarts.then(stop);
}

async function start(outputChannel) {
  const settings = vscode.workspace.getConfiguration("hdrlint");
  const command = settings.get("path") || "hdrlint";
  const server = { command, args: ["server", ...settings.get("arguments")] };
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("hdrlint", "hdrlint", server, { documentSelector, outputChannel });
  try {
    await client.start();
  } catch {
    client = undefined;
    offerSetting(command);
  }
}

async function stop() {
  const running = client;
  client = undefined;
  await running?.dispose().catch(() => {}); // one that does not answer in time is killed
}

async function offerSetting(command) {
  const message = `Cannot start "${command} server". Install hdrlint, or say where it is.`;
  if (await vscode.window.showErrorMessage(message, "Open Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "hdrlint.path");
  }
}

module.exports = { activate, deactivate };

// visit.js URL EXPRESSION...: opens the page in Chromium, then waits until each expression in turn
// is true-ish, and prints its value. SCREENSHOT names a file for a last look.
// The browser can resolve no name, and so reaches nothing but loopback.
"use strict";
const { spawn } = require("child_process"), { writeFileSync } = require("fs");
const [url, ...expressions] = process.argv.slice(2);

const browser = spawn("chromium", ["--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server",
	"--disable-background-networking", "--disable-component-update", "--window-size=1400,900",
	"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--remote-debugging-pipe",
	`--user-data-dir=${process.cwd()}/browser`], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });

const waiting = [];
let unread = "";
browser.stdio[4].setEncoding("utf8").on("data", text => {
	const messages = (unread + text).split("\0");
	unread = messages.pop();
	for (const { id, result } of messages.map(message => JSON.parse(message))) waiting[id]?.(result);
});

function ask(method, params, sessionId) {
	return new Promise(resolve => browser.stdio[3].write(
		JSON.stringify({ id: waiting.push(resolve) - 1, method, params, sessionId }) + "\0"));
}

async function visit() {
	const { targetId } = await ask("Target.createTarget", { url });
	const { sessionId } = await ask("Target.attachToTarget", { targetId, flatten: true });
	for (const expression of expressions) {
		let value;
		for (const deadline = Date.now() + 90000; !value && Date.now() < deadline;) {
			await new Promise(resolve => setTimeout(resolve, 200));
			value = (await ask("Runtime.evaluate", { expression, returnByValue: true }, sessionId))?.result.value;
		}
		console.log(value || `never true: ${expression}`);
		if (!value) break;
	}
	if (process.env.SCREENSHOT)
		writeFileSync(process.env.SCREENSHOT, (await ask("Page.captureScreenshot", {}, sessionId)).data, "base64");
}

visit().finally(() => ask("Browser.close"));

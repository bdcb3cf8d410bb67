// Plays a user of the flame graph that it is added to, and writes down what that user would see.
addEventListener("load", () => {
	const svg = document.querySelector(".xtop-flame"), notes = [];
	const frames = [...svg.querySelectorAll(".frame")];
	const names = frames.map(frame => frame.querySelector("title").textContent.split("\n")[0]);
	const frame = name => frames[names.indexOf(name)];
	const box = name => frame(name).querySelector("rect").getBoundingClientRect();
	const percent = name => Math.round(100 * box(name).width / box("all").width);
	const note = (what, value) => notes.push(`${what}=${value}`);

	// The browser, not the test, says which element lies under the pointer.
	function mouse(type, name) {
		const clientX = box(name).left + box(name).width / 2, clientY = box(name).top + 5;
		document.elementFromPoint(clientX, clientY)
			.dispatchEvent(new MouseEvent(type, { bubbles: true, clientX, clientY }));
	}

	function search(text) {
		const input = svg.querySelector("input");
		input.value = text;
		input.dispatchEvent(new Event("input"));
		return `${svg.querySelectorAll(".match").length} ${svg.querySelector(".matched").textContent}`;
	}

	note("widths", ["parse", "read", "solve"].map(percent));
	note("fills", box("all").width > svg.parentNode.clientWidth - 40 || box("all").width > innerWidth - 60);
	note("above", box("read").top < box("parse").top);
	note("inlined", ["step", "solve"].map(name => getComputedStyle(frame(name).lastChild).fontStyle));
	mouse("mousemove", "read");
	note("tooltip", svg.querySelector(".tooltip").innerText.replaceAll("\n", "|"));
	mouse("mousemove", names.find(name => name.includes("onerror")));
	note("markup", svg.querySelectorAll("img").length + " " + svg.querySelector(".tooltip b").childElementCount);
	note("nested", search("^(solve|step)$"));
	note("unbalanced", search("("));
	search("");
	mouse("click", "parse");
	note("zoomed", ["main", "parse", "read", "solve"].map(percent));
	svg.querySelector(".reset").click();
	note("reset", percent("solve"));
	mouse("click", "solve");
	svg.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
	note("escape", percent("solve"));
	note("injected", window.injected === true);
	svg.setAttribute("data-notes", notes.join(";"));
});

// A result's page: its figures, the reading under the pointer, and copying the methods paragraph.

const GAP = 14;

const reading = document.createElement("dl");
reading.className = "reading facts";
reading.role = "tooltip";
reading.hidden = true;
document.body.append(reading);

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function showReading(pointer, values) {
  reading.hidden = !values;
  if (!values) return;
  const pairs = typeof values === "object" ? Object.entries(values) : [["", values]];
  reading.replaceChildren(...pairs.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
  const beside = (at, size, room) => (at + GAP + size < room ? at + GAP : Math.max(at - GAP - size, 0));
  reading.style.left = "0";
  reading.style.left = `${beside(pointer.clientX, reading.offsetWidth, innerWidth)}px`;
  reading.style.top = `${beside(pointer.clientY, reading.offsetHeight, innerHeight)}px`;
}

async function draw(figure) {
  const place = figure.querySelector(".drawing");
  const definition = JSON.parse(figure.querySelector("script").textContent);
  try {
    const { view } = await vegaEmbed(place, definition, {
      ast: true, // the content security policy forbids eval
      defaultStyle: false,
      actions: false,
      renderer: "svg",
      tooltip: (handler, event, item, values) => showReading(event, values),
    });
    view.addEventListener("click", (event, item) => showReading(event, item?.tooltip)); // a tap
  } catch (error) {
    place.replaceChildren(element("p", "This figure could not be drawn. Reload the page, or download it."));
    throw error;
  }
}

async function copy(button) {
  const text = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(text); // to copy by hand, where the browser does not let us
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = "Copied";
}

document.addEventListener("scroll", () => showReading(), { passive: true });
document.addEventListener("keydown", (event) => event.key === "Escape" && showReading());
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => copy(button));
}
for (const figure of document.querySelectorAll(".chart")) draw(figure);

// The form of a question: picking and ordering markers, and hiding options that have no use.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rowNamed = (name) => all("#chosen > li").find((row) => row.dataset.name === name);
const gradesOf = (chip) => chip.closest("[data-in-order]").querySelector("textarea");
const linesOf = (area) => area.value.split("\n").map((line) => line.trim()).filter(Boolean);

let isSubmitWaiting = false;

function showMarkers() {
  const rows = all("#chosen > li");
  const names = new Set(rows.map((row) => row.dataset.name));
  const truth = document.querySelector("[data-reference-column]")?.dataset.referenceColumn;
  const roles = all("select[name^=role-]:not([multiple])").map((role) => role.value);
  for (const chip of all("#candidates .chip")) {
    chip.ariaPressed = names.has(chip.dataset.name);
    chip.hidden = [truth, ...roles].includes(chip.dataset.column);
  }
  for (const chip of all("[data-grade]")) {
    chip.ariaPressed = linesOf(gradesOf(chip)).includes(chip.dataset.grade);
  }
}

// As by "Add all", or by a double click. Rows that were there before are never removed unasked.
function dropRepeats(row) {
  if (row.matches?.("#chosen > li") && rowNamed(row.dataset.name) !== row) row.remove();
}

// One that holds something stays in view, since it would be sent.
function showOptions() {
  for (const option of all("[data-when]")) {
    const { name, values } = JSON.parse(option.dataset.when);
    const control = option.closest("form").elements[name];
    const value = control.type === "checkbox" ? `${control.checked}` : control.value || control.dataset.default;
    const holdsSomething = all("input, select, textarea", option).some((each) =>
      each.type === "checkbox" ? each.checked : each.value,
    );
    const isRefused = option.querySelector(".is-invalid, .fault") !== null;
    const hasFocus = option.contains(document.activeElement);
    option.hidden = !(values.includes(value) || holdsSomething || isRefused || hasFocus);
  }
}

function show() {
  showMarkers();
  showOptions();
}

function toggleGrade(chip) {
  const area = gradesOf(chip);
  const [grades, grade] = [linesOf(area), chip.dataset.grade];
  area.value = (grades.includes(grade) ? grades.filter((each) => each !== grade) : [...grades, grade]).join("\n");
}

function act(event) {
  const button = event.target.closest("#markers button, [data-grade]");
  if (!button) return;
  const row = button.closest("li");
  if ("grade" in button.dataset) {
    toggleGrade(button);
  } else if ("remove" in button.dataset) {
    row.remove();
    document.getElementById("marker-search").focus();
  } else if ("moveUp" in button.dataset) {
    row.after(row.previousElementSibling);
    (row.previousElementSibling ? button : row.querySelector("[data-remove]")).focus();
  } else if (rowNamed(button.dataset.name)) {
    event.stopPropagation(); // or htmx would fetch the row again
    rowNamed(button.dataset.name).remove();
  }
  showMarkers();
}

document.addEventListener("click", act, { capture: true });
document.addEventListener("input", show);

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.id === "marker-search") {
    event.preventDefault();
    document.querySelector("#candidates .chip:not([hidden])")?.focus();
  }
});

// A marker that was picked a moment ago must not be left out for being still on its way.
// Anything else that is on its way changes the form, which is then to be seen before it is run.
document.addEventListener("submit", (event) => {
  if (event.target.id !== "question") return;
  const fetching = all(".htmx-request", event.target);
  isSubmitWaiting = fetching.length > 0 && fetching.every((each) => each.closest("#markers"));
  if (fetching.length > 0) event.preventDefault();
});

document.addEventListener("htmx:afterRequest", (event) => {
  if (event.detail.xhr.status !== 200) isSubmitWaiting = false;
});

document.addEventListener("htmx:load", (event) => dropRepeats(event.target));

document.addEventListener("htmx:afterSettle", () => {
  show();
  if (isSubmitWaiting) document.getElementById("question").requestSubmit();
});

window.addEventListener("pageshow", show);
show();
